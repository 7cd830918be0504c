/* Builds both sides, and has them repeated to learn what is stable and whether it deviates. */
#include "explain/sides.h"
#include "repeats/repeats.h"
#include "support/progress.h"

#include <math.h>

static Repeats *repeat_sides(const Analysis *analysis, GError **error) {
  unsigned count = analysis->subject_count;
  g_autofree const Object **objects = g_new(const Object *, (size_t)SIDE_COUNT *count);
  for (unsigned i = 0; i < SIDE_COUNT * count; i++)
    objects[i] = analysis->subjects[i % count].objects[i / count];
  const GPtrArray *units = analysis->baseline_units;
  RepeatsRequest request = {.baseline = {objects + count, &analysis->baseline_link,
                                         units ? (const Unit *const *)units->pdata : NULL,
                                         !analysis_is_across(analysis)},
                            .candidate = {.objects = objects},
                            .timeout = analysis->options->timeout,
                            .returns = analysis->options->returns,
                            .least_runs = analysis->repeats > 3 ? analysis->repeats : 0,
                            .varying_runs = analysis->varying};
  return repeats_run(analysis->engine, analysis->comparator, &request, error);
}

bool establish_baseline(Analysis *analysis, bool *deviates, GError **error) {
  progress_step("building the baseline");
  if (!sides_build(analysis, error))
    return false;
  progress_step("repeating both builds");
  g_autoptr(Repeats) repeats = repeat_sides(analysis, error);
  if (!repeats)
    return false;
  analysis->trials[SIDE_BASELINE] = trial_ref(repeats->baseline);
  analysis->trials[SIDE_CANDIDATE] = trial_ref(repeats->candidate);
  analysis->target = trial_ref(repeats->baseline);
  analysis->candidate_seconds = INFINITY;
  for (guint i = 0; i < repeats->candidate_runs->len; i++)
    analysis->candidate_seconds =
        fmin(analysis->candidate_seconds,
             analysis_work_seconds(analysis, repeats->candidate_runs->pdata[i]));
  *deviates = repeats->deviates;
  return ledger_use_comparator(analysis->ledger, analysis->comparator, error) &&
         repeats_record(repeats, analysis->ledger, error);
}

static bool candidate_changes(const Analysis *analysis, const json_t *id) {
  const json_t *records = analysis->ledger->records;
  for (size_t i = 0; i < json_array_size(records); i++) {
    const json_t *record = json_array_get(records, i);
    if (record_is_about(record, "output") && json_equal(record_numerics(record, "id"), id))
      return true;
  }
  return false;
}

/* A pair that differs in an output which the candidate does not change may do so by chance. */
bool recheck_pair(Analysis *analysis, const json_t *record, Trial *base, Trial *changed,
                  GError **error) {
  const Engine *engine = analysis->engine;
  return !record_deviates(record) || candidate_changes(analysis, record_numerics(record, "id")) ||
         analysis_out_of_time(analysis) ||
         (repeats_recheck(engine, analysis->comparator, base, analysis->varying, error) &&
          repeats_recheck(engine, analysis->comparator, changed, analysis->varying, error));
}
