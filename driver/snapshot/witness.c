#include "snapshot/witness.h"

#define NOT_STORED "left as it was"

bool outcomes_agree(const Outcome *left, const Outcome *right) {
  if (left->is_brief)
    return !right->end && left->digest == (guint8)right->digest;
  return left->end == right->end &&
         (left->end || (left->digest == right->digest && left->values == right->values));
}

static const Value *find_place(const Value *values, size_t count, Value place) {
  for (const Value *value = values; value < values + count; value++)
    if (value->region == place.region && value->offset == place.offset)
      return value;
  return NULL;
}

/* The first of `values` that `others` lacks or has with other bits. */
static const Value *first_unmatched(const Value *values, size_t count, const Value *others,
                                    size_t other_count) {
  for (size_t i = 0; i < count; i++) {
    bool is_in_step = i < other_count && find_place(&others[i], 1, values[i]);
    const Value *other = is_in_step ? &others[i] : find_place(others, other_count, values[i]);
    if (!other || other->bits != values[i].bits)
      return &values[i];
  }
  return NULL;
}

static bool samples_differ(const Outcome *left, const Outcome *right) {
  return left->end != right->end || left->sample_count != right->sample_count ||
         first_unmatched(left->samples, left->sample_count, right->samples, right->sample_count);
}

static json_t *input_of(const Call *call) {
  json_t *input = json_object();
  const GPtrArray *names = call->signature->region_names;
  if (call->copy && call->copy < names->len && call->original < names->len)
    json_object_set_new(input, names->pdata[call->copy],
                        json_sprintf("the same array as %s", (char *)names->pdata[call->original]));
  FOR_EACH (const Value, value, call->inputs) {
    g_autofree char *name = signature_place_name(call->signature, *value, true);
    g_autofree char *text = signature_value_text(call->signature, *value, false);
    const char *before = json_get_text(input, name);
    if (text)
      json_object_set_new(input, name,
                          json_sprintf("%s%s%s", before ? before : "", before ? " " : "", text));
  }
  return input;
}

/* What one side did: the values that are known of it, unless it did not return. */
typedef struct {
  const Outcome *outcome;
  const Program *program;
  const Value *values;
  size_t count;
} Side;

static Side side_of(const Call *described) {
  return (Side){&g_array_index(described->outcomes, Outcome, 0), described->routine->program,
                array_start(described->values), described->values->len};
}

static GArray *run_on(const Call *model, CallTask task, guint32 number, Value place,
                      GError **error) {
  g_autoptr(GArray) calls = calls_like(model, task);
  g_array_append_val(calls_at(calls, 0)->numbers, number);
  calls_at(calls, 0)->peeked = place;
  return calls_run(calls, error) ? g_steal_pointer(&calls) : NULL;
}

/* The heap starts with no values. */
static json_t *untouched_text(const Call *described, Value place, GError **error) {
  if (place.region < REGION_FIRST_FREE || place.region >= described->signature->regions->len)
    return json_string(NOT_STORED);
  g_autoptr(GArray) peek =
      run_on(described, TASK_PEEK, side_of(described).outcome->number, place, error);
  if (!peek || !calls_at(peek, 0)->inputs->len)
    return peek ? json_string(NOT_STORED) : NULL;
  g_autofree char *text = signature_value_text(
      described->signature, g_array_index(calls_at(peek, 0)->inputs, Value, 0), true);
  return json_sprintf("%s, " NOT_STORED, text);
}

static json_t *text_of(Side side, const Value *place, const Call *described, GError **error) {
  const Value *value = place ? find_place(side.values, side.count, *place) : NULL;
  if (place && !value && !side.outcome->end)
    return untouched_text(described, *place, error);
  g_autofree char *text = value ? signature_value_text(described->signature, *value, true)
                                : outcome_failure(side.outcome, side.program);
  return json_text(text);
}

/* `place` is NULL if one side fails and no value of the other is known. */
static json_t *witness_at(const Value *place, Side ref, const Call *cur, GError **error) {
  /* Results that depend on memory that nothing wrote may not repeat. */
  if (!place && !ref.outcome->end && !side_of(cur).outcome->end)
    return json_null();
  g_autofree char *name = place ? signature_place_name(cur->signature, *place, false) : NULL;
  g_autoptr(json_t) before = text_of(ref, place, cur, error);
  json_t *after = before ? text_of(side_of(cur), place, cur, error) : NULL;
  return after ? json_pack("{so si so sO so}", "input", input_of(cur), "input_number",
                           (int)side_of(cur).outcome->number, "place", json_text(name), "ref",
                           before, "cur", after)
               : NULL;
}

static const Value *first_difference(Side left, Side right) {
  const Value *place = first_unmatched(left.values, left.count, right.values, right.count);
  return place ? place : first_unmatched(right.values, right.count, left.values, left.count);
}

json_t *witness_of_twins(const Call *scalar, const Call *simd, GError **error) {
  return witness_at(first_difference(side_of(scalar), side_of(simd)), side_of(scalar), simd, error);
}

static json_t *witness_of_samples(const Outcome *before, const Call *now, GError **error) {
  g_autoptr(GArray) calls = run_on(now, TASK_DESCRIBE, before->number, (Value){0}, error);
  if (!calls)
    return NULL;
  Side ref = {before, now->routine->program, before->samples, before->sample_count};
  Side cur = side_of(calls_at(calls, 0));
  const Value *place = first_unmatched(ref.values, ref.count, cur.values, cur.count);
  /* Samples are the first places in a fixed order, so a new sample is a place that was not stored.
   */
  if (!place)
    place = first_unmatched(cur.outcome->samples, cur.outcome->sample_count, ref.values, ref.count);
  return witness_at(place, ref, calls_at(calls, 0), error);
}

/* A value that today's code gives is one that the old code did not store. */
static json_t *witness_of_recovered(const Recovered *found, const Call *now, GError **error) {
  g_autoptr(GArray) calls = run_on(now, TASK_DESCRIBE, found->number, (Value){0}, error);
  if (!calls)
    return NULL;
  Side cur = side_of(calls_at(calls, 0));
  bool is_old = first_unmatched(&found->value, 1, cur.values, cur.count);
  return witness_at(&found->value, (Side){&(Outcome){0}, cur.program, &found->value, is_old},
                    calls_at(calls, 0), error);
}

/* The old code gave in place what it gave on copies, and today's code still gives that on copies.
 */
static json_t *witness_in_place(guint32 number, const Call *now, GError **error) {
  g_autoptr(GArray) apart = run_on(now, TASK_DESCRIBE, number, (Value){0}, error);
  g_autoptr(GArray) shared =
      apart ? run_on(now, TASK_DESCRIBE_IN_PLACE, number, (Value){0}, error) : NULL;
  if (!shared)
    return NULL;
  FOR_EACH (Value, value, calls_at(apart, 0)->values)
    if (value->region == calls_at(shared, 0)->copy)
      value->region = calls_at(shared, 0)->original;
  return witness_of_twins(calls_at(apart, 0), calls_at(shared, 0), error);
}

/* The lowest makes the best witness. */
static guint64 rank_of(const Outcome *now) {
  enum { SIZE_BITS = 40 };
  return ((guint64)(call_oddity(now->number) != ODD_NOT) << SIZE_BITS) + now->size + now->values;
}

static const Outcome *better(const Outcome *best, const Outcome *other) {
  return best && rank_of(best) <= rank_of(other) ? best : other;
}

/* An array of one call of TASK_RECOVER that has run. */
static GArray *recover(const Behaviour *before, const Call *now, const GArray *changed,
                       GError **error) {
  g_autoptr(GArray) calls = calls_like(now, TASK_RECOVER);
  Call *call = calls_at(calls, 0);
  for (guint i = 0; i < CALL_PARITY_CELLS; i++) {
    CallCell cell = g_array_index(now->parity, CallCell, i);
    g_array_index(call->parity, CallCell, i) =
        (CallCell){cell.bits ^ before->parity[i].bits, cell.seal ^ before->parity[i].seal};
  }
  for (guint i = 0; i < (changed->len ? changed : now->outcomes)->len; i++) {
    const Outcome *outcome =
        &g_array_index(now->outcomes, Outcome, changed->len ? g_array_index(changed, guint, i) : i);
    if (!outcome->end || outcome->end == END_NOT_IN_PLACE)
      g_array_append_val(call->numbers, outcome->number);
  }
  return calls_run(calls, error) ? g_steal_pointer(&calls) : NULL;
}

json_t *witness_of_change(const Behaviour *before, const Call *now, const GArray *changed,
                          GError **error) {
  const Outcome *olds = array_start(before->outcomes);
  const Outcome *news = array_start(now->outcomes);
  const Outcome *best = NULL;
  const Outcome *failed = NULL;
  FOR_EACH (const guint, i, changed) {
    if (!olds[*i].is_brief && samples_differ(&olds[*i], &news[*i]))
      best = better(best, &news[*i]);
    if (news[*i].end)
      failed = better(failed, &news[*i]);
  }
  if (best)
    return witness_of_samples(&olds[best - news], now, error);
  if (behaviour_has_parity(before, now->parity) && failed &&
      call_oddity(failed->number) == ODD_OVERLAP)
    return witness_in_place(failed->number, now, error);

  g_autoptr(GArray) recovery = recover(before, now, changed, error);
  if (!recovery)
    return NULL;
  const Recovered *chosen = NULL;
  FOR_EACH (const Recovered, found, calls_at(recovery, 0)->recovered) {
    const Outcome *outcome = call_outcome(now, found->number);
    if (outcome && !outcome_is_obstacle(outcome) && better(best, outcome) != best) {
      best = outcome;
      chosen = found;
    }
  }
  if (chosen)
    return witness_of_recovered(chosen, now, error);
  return failed && call_oddity(failed->number) != ODD_OVERLAP
             ? witness_of_samples(&olds[failed - news], now, error)
             : json_null();
}
