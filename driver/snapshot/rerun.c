/* Runs today's code on the inputs of a stored snapshot. */
#include "snapshot/behaviour.h"
#include "snapshot/cache.h"
#include "snapshot/notes.h"
#include "snapshot/replica.h"
#include "snapshot/take.h"
#include "snapshot/witness.h"

typedef struct {
  Store *store;
  const GPtrArray *stored, *fresh;
} Comparing;

/* One function that can be run. */
typedef struct {
  json_t *answer;
  Signature *signature;
  Recipe recipe;
  GArray *before; /* of Outcome */
  const Snapshot *stored, *fresh;
  const Outcome *witness; /* among those */
} Rerun;

static void rerun_clear(gpointer data) {
  Rerun *rerun = data;
  signature_free(rerun->signature);
  g_array_unref(rerun->recipe.reals);
  g_array_unref(rerun->recipe.integers);
  g_array_unref(rerun->before);
}

static void set_not_run(json_t *answer, const char *why) {
  json_object_set_new(answer, note_names[NOTE_NOT_RUN], json_text(why));
}

static bool add_rerun(GArray *reruns, GArray *calls, const Snapshot *stored, const Snapshot *fresh,
                      const Routine *routine, json_t *answer, GError **error) {
  g_autoptr(GError) refusal = NULL;
  g_autoptr(Signature) signature = routine_signature(routine, true, &refusal);
  const char *inputs = stored->notes[NOTE_INPUTS];
  if (!signature || g_ascii_strtoull(inputs, NULL, 16) != signature_digest(signature)) {
    set_not_run(answer, signature ? "has other parameters or variables than its snapshot"
                                  : refusal->message);
    return true;
  }
  Rerun rerun = {answer,
                 g_steal_pointer(&signature),
                 {g_str_has_suffix(inputs, FINITE_INPUTS), false,
                  numbers_parse(stored->notes[NOTE_REALS], sizeof(double)),
                  numbers_parse(stored->notes[NOTE_INTEGERS], sizeof(gint64))},
                 g_array_new(FALSE, FALSE, sizeof(Outcome)),
                 .stored = stored,
                 .fresh = fresh};
  g_array_append_val(reruns, rerun);
  Call *call = calls_add(calls, TASK_REPEAT, routine, rerun.signature, rerun.recipe);
  for (guint i = 0; i < stored->behaviour->len; i++)
    if (!outcomes_parse(stored->behaviour->pdata[i], rerun.before))
      return fail(error, "cannot read %s: '%s' is no line of behaviour", stored->path,
                  (char *)stored->behaviour->pdata[i]);
  FOR_EACH (const Outcome, outcome, rerun.before)
    g_array_append_val(call->numbers, outcome->number);
  return true;
}

/* Code may come to work in place. And where an inlined function declares that its arrays are apart,
 * two compilers may differ on arrays that are not. */
static bool counts_as_change(const Rerun *rerun, const Outcome *before, const Outcome *now) {
  return !outcomes_agree(before, now) && before->end != END_NOT_IN_PLACE &&
         !(call_oddity(before->number) == ODD_OVERLAP &&
           snapshots_share(rerun->stored, rerun->fresh, NOTE_SOURCE_CODE));
}

/* The lowest makes the best witness. */
static guint64 rank_of(const Outcome *before, const Outcome *now) {
  enum { SIZE_BITS = 40 };
  guint64 class = 2 * (call_oddity(now->number) != ODD_NOT) +
                  (before->is_brief || !outcomes_show_difference(before, now));
  return (class << SIZE_BITS) + now->size + MAX(before->values, now->values);
}

static void judge(Rerun *rerun, const Call *call) {
  guint64 best = G_MAXUINT64;
  const Outcome *obstacle = NULL;
  for (guint i = 0; i < call->outcomes->len; i++) {
    const Outcome *before = &g_array_index(rerun->before, Outcome, i);
    const Outcome *now = &g_array_index(call->outcomes, Outcome, i);
    /* These say nothing of what the function would have given. */
    if (now->end == END_PROCESSOR || now->end == END_IMPORT || now->end == END_SYSTEM_CALL ||
        now->end == END_FOREIGN_CODE) {
      obstacle = now;
    } else if (counts_as_change(rerun, before, now) && rank_of(before, now) < best) {
      best = rank_of(before, now);
      rerun->witness = before;
    }
  }
  g_autofree char *why =
      obstacle && !rerun->witness ? outcome_failure(obstacle, call->routine->program) : NULL;
  if (why) {
    set_not_run(rerun->answer, why);
    return;
  }
  json_object_set_new(rerun->answer, "tried", json_integer(call->outcomes->len));
  behaviour_add_coverage(rerun->answer, call);
}

/* Another build takes time, so it is made only where coverage decides. */
static bool depends_on_coverage(const Rerun *rerun) {
  return !rerun->witness && json_object_get(rerun->answer, "tried") &&
         !snapshots_share(rerun->stored, rerun->fresh, NOTE_MACHINE_CODE) &&
         !snapshots_share(rerun->stored, rerun->fresh, NOTE_SOURCE_CODE) &&
         coverage_named(rerun->stored->notes[NOTE_COVERAGE]) == COVERS_ALL;
}

static json_t *compare_all(void *data, GError **error) {
  const Comparing *comparing = data;
  g_autoptr(json_t) answers = json_array();
  g_autoptr(GArray) reruns = g_array_new(FALSE, FALSE, sizeof(Rerun));
  g_array_set_clear_func(reruns, rerun_clear);
  g_autoptr(GArray) calls = calls_new();
  g_autoptr(GArray) descriptions = calls_new();
  g_autoptr(GArray) coverings = g_array_new(FALSE, FALSE, sizeof(Covering));
  for (guint i = 0; i < comparing->fresh->len; i++) {
    const Snapshot *fresh = comparing->fresh->pdata[i];
    const Routine *routine = snapshot_routine(comparing->store, fresh, false, error);
    json_array_append_new(answers, json_object());
    if (!routine || !add_rerun(reruns, calls, comparing->stored->pdata[i], fresh, routine,
                               json_array_get(answers, i), error))
      return NULL;
  }
  if (!calls_run(calls, error))
    return NULL;
  for (guint i = 0; i < calls->len; i++) {
    Rerun *rerun = &g_array_index(reruns, Rerun, i);
    judge(rerun, calls_at(calls, i));
    if (depends_on_coverage(rerun))
      g_array_append_vals(
          coverings,
          &(Covering){calls_at(calls, i), rerun->answer, rerun->fresh->notes[NOTE_EXACT]}, 1);
    if (rerun->witness)
      g_array_append_val(calls_add(descriptions, TASK_DESCRIBE, calls_at(calls, i)->routine,
                                   rerun->signature, rerun->recipe)
                             ->numbers,
                         rerun->witness->number);
  }
  const Unit *unit = ((const Snapshot *)comparing->fresh->pdata[0])->unit;
  if (!calls_run(descriptions, error) ||
      !replica_raise_coverage(comparing->store, unit, coverings, error))
    return NULL;
  guint described = 0;
  FOR_EACH (const Rerun, rerun, reruns)
    if (rerun->witness)
      json_object_set_new(rerun->answer, "witness",
                          witness_of_change(rerun->witness, calls_at(descriptions, described++)));
  return g_steal_pointer(&answers);
}

json_t *behaviour_compare(Store *store, const GPtrArray *stored, const GPtrArray *fresh,
                          GError **error) {
  g_autoptr(GString) key = g_string_new(((const Snapshot *)fresh->pdata[0])->assembly->path);
  for (guint i = 0; i < stored->len; i++)
    g_string_append_printf(key, " %" G_GINT64_MODIFIER "x",
                           ((const Snapshot *)stored->pdata[i])->text_digest);
  return cached_json(store, "compared", key->str, compare_all, &(Comparing){store, stored, fresh},
                     error);
}
