#include "compare/summary.h"

#include "compare/reference.h"

#include <math.h>

enum {
  WORST_ELEMENTS = 5,
  WORST_OUTPUTS = 5,
  MAX_LISTED_ARRAYS = 1000,
  MAX_LISTED_TOLERATED = 100
};

/* In program order, files follow the values. */
#define RANK_OF_FILES 0x1p60L

Summary summary_new(const Judge *judge, const Alignment *alignment) {
  return (Summary){.judge = judge,
                   .alignment = alignment,
                   .settled = true,
                   .deviating = shortlist_new(MAX_LISTED_OUTPUTS),
                   .within_tolerance = shortlist_new(MAX_LISTED_TOLERATED),
                   .equal = shortlist_new(MAX_LISTED_OUTPUTS),
                   .first_mismatch = shortlist_new(1),
                   .arrays = json_array(),
                   .prominent = shortlist_new(WORST_OUTPUTS),
                   .worst = shortlist_new(WORST_ELEMENTS)};
}

static size_t total_of(const size_t counts[OUTCOME_COUNT]) {
  size_t total = 0;
  for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
    total += counts[outcome];
  return total;
}

static long double program_order(const Summary *summary, const Change *change) {
  if (!change->match)
    return RANK_OF_FILES + (long double)(total_of(summary->counts) + summary->tolerated);
  BmoaPlace place = change->places[change->values[0].type ? 0 : 1];
  return (long double)((guint64)match_series(change->match)->process->number << 32 | place.order);
}

static void offer(const Summary *summary, Shortlist *list, long double rank,
                  const JudgedChange *judged) {
  if (!shortlist_wants(list, rank))
    return;
  /* Files are closed after their turn, and their names freed. */
  bool lasts = judged->change.match || list == &summary->worst;
  shortlist_add(list, rank, judged,
                lasts ? NULL : judged_to_json(judged, summary->judge, summary->alignment));
}

static void add_element(Summary *summary, const JudgedChange *judged) {
  const Change *change = &judged->change;
  const Verdict *verdict = &judged->verdict;
  long double harm = isnan(change->difference.absolute) ? LDBL_MAX : change->difference.absolute;
  if (verdict->outcome != OUTCOME_UNKNOWN) {
    long double before = reference_error(&verdict->reading.value, change->values[0]);
    harm = reference_error(&verdict->reading.value, change->values[1]);
    summary->growth += (harm - before) * (harm + before);
  }
  offer(summary, &summary->worst, -harm, judged);
}

static long double prominence_of(const JudgedChange *judged, Severity severity) {
  return prominence(&judged->change, &judged->verdict, severity);
}

static void gauge_change(Summary *summary, const JudgedChange *judged) {
  gauge_add(&summary->gauge, &judged->change, &judged->verdict);
  summary->ends_differ |= judged->change.kind == CHANGE_STATUS;
  if (!summary_output_deviates(summary) ||
      prominence_of(judged, SEVERITY_UNKNOWN) > prominence_of(&summary->leading, SEVERITY_UNKNOWN))
    summary->leading = *judged;
}

/* If one run fails, its counts mostly say how far it got. */
static bool is_worth_a_reference(const Summary *summary, const Change *change) {
  return summary->judge->comparator->goal != GOAL_PASS || !bmoa_is_integer(change->values[0].type);
}

void summary_add(Summary *summary, const JudgedChange *judged) {
  const Change *change = &judged->change;
  if (summary->visitor.visit) {
    if (!change->tolerated && (change->kind != CHANGE_VALUE || change->difference.differs))
      summary->visitor.visit(judged, summary->visitor.context);
    return;
  }
  long double order = program_order(summary, change);
  if (change->kind == CHANGE_VALUE && !change->difference.differs) {
    offer(summary, &summary->equal, order, judged);
    return;
  }
  if (change->tolerated) {
    summary->tolerated++;
    offer(summary, &summary->within_tolerance, order, judged);
    return;
  }
  /* The status is the last change, and is never cut from the list. */
  if (change->kind == CHANGE_STATUS && total_of(summary->counts) >= MAX_LISTED_OUTPUTS)
    order = -1;
  gauge_change(summary, judged);
  summary->counts[judged->verdict.outcome]++;
  summary->element_counts[judged->verdict.outcome]++;
  summary->mismatches[change->difference.mismatch]++;
  summary->needs |= is_worth_a_reference(summary, change) ? judged->verdict.needs : 0;
  summary->settled &= judged->verdict.settled;
  summary->largest_relative = MAX(summary->largest_relative, change_relative_size(change));
  offer(summary, &summary->deviating, order, judged);
  if (change->difference.mismatch == MISMATCH_NAN ||
      change->difference.mismatch == MISMATCH_INFINITY)
    offer(summary, &summary->first_mismatch, order, judged);
  if (change->kind == CHANGE_VALUE)
    add_element(summary, judged);
}

void summary_add_errors(Summary *summary, const Value values[2], const Reading *reading) {
  const Judge *judge = summary->judge;
  if (!judge->count || judge->references[judge->count - 1].check || reading->problem ||
      !value_is_finite(values[0]) || !value_is_finite(values[1]))
    return;
  Errors *errors = &summary->errors;
  errors->count++;
  long double own[2];
  for (int side = 0; side < 2; side++) {
    own[side] = reference_error(&reading->value, values[side]);
    errors->largest[side] = MAX(errors->largest[side], own[side]);
    errors->squares[side] += own[side] * own[side];
  }
  gauge_add_errors(&summary->gauge, own, &reading->value);
}

bool summary_output_deviates(const Summary *summary) {
  return total_of(summary->element_counts) > 0;
}

static json_t *errors_to_json(const Errors *errors, int side) {
  if (!errors->count)
    return json_null();
  return json_pack("{s:o,s:o}", "max", measure_to_json(errors->largest[side]), "rms",
                   measure_to_json(sqrtl(errors->squares[side] / (long double)errors->count)));
}

static bool is_real(const Change *change) {
  return change->kind == CHANGE_VALUE && change->difference.mismatch != MISMATCH_MISSING &&
         !bmoa_is_integer(change->values[0].type);
}

static void gauge_output(Summary *summary) {
  const Gauge *gauge = &summary->gauge;
  const JudgedChange *leading = &summary->leading;
  Severity severity = gauge_severity(gauge);
  summary->severity = MAX(summary->severity, severity);
  summary->digits_lost = MAX(summary->digits_lost, gauge_digits_lost(gauge));
  summary->loss_in_doubt |= gauge_is_in_doubt(gauge);
  summary->needs |= gauge_needs(gauge, summary->judge->references, summary->judge->count);
  summary->exceeds_rounding |=
      is_real(&leading->change) && (severity != SEVERITY_NOISE || !leading->verdict.settled);
  if (severity == SEVERITY_NOISE)
    sizes_widen(&summary->noise, gauge->tolerance);
  long double rank = -prominence_of(leading, severity);
  if (!shortlist_wants(&summary->prominent, rank))
    return;
  json_t *entry = judged_to_json(leading, summary->judge, summary->alignment);
  json_object_set_new(entry, "severity", json_string(severity_names[severity]));
  json_object_set_new(entry, "times_rounding",
                      measure_to_json(times_own_rounding(&leading->change, &leading->verdict)));
  shortlist_add(&summary->prominent, rank, leading, entry);
}

void summary_end_output(Summary *summary, const char *name, size_t elements) {
  size_t deviating = total_of(summary->element_counts);
  if (deviating) {
    gauge_output(summary);
    Outcome outcome = outcome_of_elements(summary->element_counts, summary->growth);
    summary->outputs[outcome]++;
    if (elements > 1 && json_array_size(summary->arrays) < MAX_LISTED_ARRAYS) {
      json_array_append_new(
          summary->arrays,
          json_pack("{s:o,s:I,s:I,s:s,s:o,s:o,s:o,s:o}", "id", json_text(name), "elements",
                    (json_int_t)elements, "deviating", (json_int_t)deviating, "outcome",
                    outcome_name(outcome), "counts", counts_to_json(summary->element_counts),
                    "strict_error", errors_to_json(&summary->errors, 0), "candidate_error",
                    errors_to_json(&summary->errors, 1), "worst",
                    shortlist_finish(&summary->worst, summary->judge, summary->alignment)));
    }
    g_clear_pointer(&summary->worst.kept, g_array_unref);
    summary->worst = shortlist_new(WORST_ELEMENTS);
  }
  memset(summary->element_counts, 0, sizeof summary->element_counts);
  summary->growth = 0;
  summary->errors = (Errors){0};
  summary->gauge = (Gauge){0};
}

/* A power of ten, with room for other inputs. */
static json_t *tolerance_to_json(long double largest) {
  if (largest == 0)
    return json_null();
  g_autofree char *text = g_strdup_printf("1e%d", (int)ceill(log10l(2 * largest)));
  return measure_to_json(g_ascii_strtod(text, NULL));
}

static json_t *goal_to_json(const Summary *summary) {
  GoalKind goal = summary->judge->comparator->goal;
  if (goal == GOAL_PASS)
    return json_boolean(summary->ends_differ);
  if (goal != GOAL_ACCURACY)
    return NULL;
  return summary->digits_lost > 0 ? json_true()
         : summary->loss_in_doubt ? json_null()
                                  : json_false();
}

static json_t *severity_to_json(Summary *summary) {
  return json_pack("{ss? s{so so} so so*}", "severity",
                   total_of(summary->counts) ? severity_names[summary->severity] : NULL,
                   "suggested_tolerance", "relative", tolerance_to_json(summary->noise.relative),
                   "absolute", tolerance_to_json(summary->noise.absolute), "worst",
                   shortlist_finish(&summary->prominent, summary->judge, summary->alignment),
                   "misses_goal", goal_to_json(summary));
}

json_t *summary_finish(Summary *summary, size_t compared) {
  const Judge *judge = summary->judge;
  json_t *mismatches = json_object();
  for (Mismatch kind = MISMATCH_NAN; kind < MISMATCH_COUNT; kind++)
    json_object_set_new(mismatches, mismatch_name(kind),
                        json_integer((json_int_t)summary->mismatches[kind]));
  g_autoptr(json_t) first = shortlist_finish(&summary->first_mismatch, judge, summary->alignment);
  json_t *shadow = judge->count ? json_deep_copy(judge->references[judge->count - 1].run->shadow)
                                : json_pack("{s:[],s:n}", "unhandled", "diverged");
  g_array_unref(summary->worst.kept);
  g_autoptr(json_t) equal = shortlist_finish(&summary->equal, judge, summary->alignment);
  json_t *description = json_pack(
      "{s:I,s:I,s:I,s:o,s:s,s:o,s:b,s:o,s:O?,s:o,s:o,s:O*,s:o,s:o}", "compared",
      (json_int_t)compared + (json_int_t)summary->in_files, "deviating",
      (json_int_t)total_of(summary->counts), "tolerated", (json_int_t)summary->tolerated,
      "largest_relative", measure_to_json(summary->largest_relative), "outcome",
      outcome_name(outcome_of_outputs(summary->outputs)), "counts", counts_to_json(summary->counts),
      "settled", summary->settled, "mismatches", mismatches, "first_mismatch",
      json_array_get(first, 0), "outputs",
      shortlist_finish(&summary->deviating, judge, summary->alignment), "tolerated_outputs",
      shortlist_finish(&summary->within_tolerance, judge, summary->alignment), "equal_outputs",
      judge->comparator->lists_equal ? equal : NULL, "arrays", summary->arrays, "shadow", shadow);
  json_object_update_new(description, severity_to_json(summary));
  return description;
}
