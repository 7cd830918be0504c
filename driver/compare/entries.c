#include "compare/entries.h"

#include "compare/checks.h"
#include "compare/reference.h"
#include "compare/severity.h"

#include <math.h>

typedef struct {
  long double rank;
  JudgedChange judged;
  json_t *entry;
} Kept;

static const char *const side_names[] = {"strict", "candidate"};
static const char *const kind_names[] = {"mpfr", "wide", "stable"};

json_t *measure_to_json(long double measure) {
  if (!isfinite(measure))
    return json_null();
  return json_real(measure > 0 ? (double)CLAMP(measure, DBL_TRUE_MIN, DBL_MAX) : 0);
}

json_t *counts_to_json(const size_t counts[OUTCOME_COUNT]) {
  json_t *object = json_object();
  for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
    json_object_set_new(object, outcome_name(outcome), json_integer((json_int_t)counts[outcome]));
  return object;
}

static json_t *take_text(char *text) {
  json_t *string = json_text(text);
  g_free(text);
  return string;
}

static void set_for_side(json_t *entry, int side, const char *suffix, json_t *value) {
  g_autofree char *key = g_strconcat(side_names[side], suffix, NULL);
  json_object_set_new(entry, key, value);
}

static void add_side(json_t *entry, const JudgedChange *judged, const Alignment *alignment,
                     int side) {
  Value value = judged->change.values[side];
  const Reading *reading = &judged->verdict.reading;
  char *text = change_text(&judged->change, alignment, side);
  set_for_side(entry, side, "", value.type ? take_text(value_exact_text(value)) : json_text(text));
  set_for_side(entry, side, "_bits", take_text(value.type ? value_bits_text(value) : NULL));
  set_for_side(entry, side, "_decimal", take_text(text));
  bool has_error = !reading->problem && value_is_finite(value);
  set_for_side(entry, side, "_error",
               measure_to_json(has_error ? reference_error(&reading->value, value) : NAN));
  long double digits = has_error ? correct_digits(value, &reading->value) : NAN;
  if (has_error && reading->blur > 0)
    digits = CLAMP(log10l(fabsl(value_approximate(value)) / reading->blur), 0, digits);
  set_for_side(entry, side, "_digits", measure_to_json(roundl(100 * digits) / 100));
}

static void add_metrics(json_t *entry, const Change *change) {
  const Difference *difference = &change->difference;
  bool is_value = change->kind == CHANGE_VALUE;
  json_object_set_new(entry, "absolute", measure_to_json(is_value ? difference->absolute : NAN));
  json_object_set_new(entry, "relative", measure_to_json(is_value ? difference->relative : NAN));
  json_object_set_new(entry, "ulps",
                      is_value && difference->ulps >= 0 ? json_integer(difference->ulps)
                                                        : json_null());
  json_object_set_new(entry, "mismatch", json_text(mismatch_name(difference->mismatch)));
}

static char *reason_of(const Verdict *verdict, const Judge *judge, const Reference *last) {
  if (verdict->reason && judge->comparator->is_undefined)
    return g_strdup(reason_text(REASON_UNDEFINED));
  bool took_another_path =
      verdict->reason == REASON_REFERENCE_STOPPED || verdict->reason == REASON_REFERENCE_UNALIGNED;
  const json_t *branch = last ? json_object_get(last->run->shadow, "diverged") : NULL;
  if (!took_another_path || !json_is_object(branch))
    return g_strdup(reason_text(verdict->reason));
  return g_strdup_printf("%s; it first branched otherwise in %s at %s:%" JSON_INTEGER_FORMAT,
                         reason_text(verdict->reason), json_get_text(branch, "function"),
                         json_get_text(branch, "file"),
                         json_integer_value(json_object_get(branch, "line")));
}

static json_t *sensitivity_of(const Verdict *verdict, const Judge *judge) {
  json_t *outcomes = json_object();
  for (size_t i = checks_among(judge->references, judge->count); i < judge->count; i++) {
    const Reference *reference = &judge->references[i];
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a judge with a count has references
    g_autofree char *name = reference->kind == REFERENCE_MPFR
                                ? g_strdup_printf("mpfr:%d", reference->bits)
                                : g_strdup(kind_names[reference->kind]);
    json_object_set_new(outcomes, name, json_string(outcome_name(verdict->by_each[i])));
  }
  return outcomes;
}

static void add_verdict(json_t *entry, const Verdict *verdict, const Judge *judge) {
  const Reference *last = judge->count ? &judge->references[judge->count - 1] : NULL;
  const Reference *used = verdict->reading.problem ? NULL : last;
  json_object_set_new(entry, "reference",
                      take_text(used ? reference_text(&verdict->reading.value) : NULL));
  json_object_set_new(entry, "reference_kind", json_text(used ? kind_names[used->kind] : NULL));
  json_object_set_new(entry, "reference_bits",
                      used && used->kind == REFERENCE_MPFR ? json_integer(used->bits)
                                                           : json_null());
  json_object_set_new(entry, "outcome", json_string(outcome_name(verdict->outcome)));
  json_object_set_new(entry, "reason", take_text(reason_of(verdict, judge, last)));
  if (verdict->sensitive)
    json_object_set_new(entry, "sensitivity", sensitivity_of(verdict, judge));
}

json_t *judged_to_json(const JudgedChange *judged, const Judge *judge, const Alignment *alignment) {
  static const char *const kinds[] = {"value", "text", "bytes", "status"};
  const Change *change = &judged->change;
  const Site *site =
      change->match ? comparator_site(judge->comparator, match_series(change->match)) : NULL;
  json_t *entry = json_pack("{s:o,s:s,s:s?,s:o?,s:o?}", "id", take_text(change_id(change)), "kind",
                            kinds[change->kind], "type",
                            type_name(MAX(change->values[0].type, change->values[1].type)), "file",
                            site ? json_text(site->file) : NULL, "line",
                            site && site->line ? json_integer(site->line) : NULL);
  if (change->match && match_series(change->match)->site.line) {
    json_object_set_new(entry, "file", json_text(match_series(change->match)->format));
    json_object_set_new(entry, "line", json_integer(match_series(change->match)->site.line));
  }
  add_side(entry, judged, alignment, 0);
  add_side(entry, judged, alignment, 1);
  add_metrics(entry, change);
  add_verdict(entry, &judged->verdict, judge);
  return entry;
}

static void clear_kept(gpointer kept) {
  json_decref(((Kept *)kept)->entry);
}

Shortlist shortlist_new(size_t limit) {
  Shortlist list = {limit, g_array_new(FALSE, FALSE, sizeof(Kept)), INFINITY};
  g_array_set_clear_func(list.kept, clear_kept);
  return list;
}

bool shortlist_wants(const Shortlist *list, long double rank) {
  return rank < list->cutoff;
}

static int by_rank(gconstpointer a, gconstpointer b) {
  long double x = ((const Kept *)a)->rank;
  long double y = ((const Kept *)b)->rank;
  return (x > y) - (x < y);
}

static void prune(Shortlist *list) {
  g_array_sort(list->kept, by_rank);
  if (list->kept->len >= list->limit) {
    g_array_set_size(list->kept, (guint)list->limit);
    list->cutoff = g_array_index(list->kept, Kept, list->limit - 1).rank;
  }
}

void shortlist_add(Shortlist *list, long double rank, const JudgedChange *judged, json_t *entry) {
  Kept kept = {rank, *judged, entry};
  g_array_append_val(list->kept, kept);
  if (list->kept->len == 2 * list->limit)
    prune(list);
}

json_t *shortlist_finish(Shortlist *list, const Judge *judge, const Alignment *alignment) {
  prune(list);
  json_t *entries = json_array();
  for (guint i = 0; i < list->kept->len; i++) {
    const Kept *kept = &g_array_index(list->kept, Kept, i);
    json_array_append_new(entries, kept->entry ? json_incref(kept->entry)
                                               : judged_to_json(&kept->judged, judge, alignment));
  }
  g_clear_pointer(&list->kept, g_array_unref);
  return entries;
}
