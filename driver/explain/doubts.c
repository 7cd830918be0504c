/* A value such as 100 * t / t, for a timing t, varies too rarely for the first repeats to show it,
 * and would then make a harmless pair differ. So a pair that differs in an output which the
 * candidate does not change is run again. */
#include "explain/analysis.h"

enum { EXTRA_REPEATS = 2 };

static bool candidate_changes(const Analysis *analysis, const json_t *id) {
  const json_t *records = analysis->ledger->records;
  for (size_t i = 0; i < json_array_size(records); i++) {
    const json_t *record = json_array_get(records, i);
    if (record_is_about(record, "output") && json_equal(record_numerics(record, "id"), id))
      return true;
  }
  return false;
}

static bool repeat_trial(Analysis *analysis, Trial *trial, GError **error) {
  for (unsigned repeat = 1; repeat <= EXTRA_REPEATS; repeat++) {
    g_autoptr(Trial) again = engine_repeat(analysis->engine, trial, repeat, error);
    if (!again)
      return false;
    if (!comparator_same(analysis->comparator, trial->observation, again->observation)) {
      g_ptr_array_add(analysis->varying, trial_ref(trial));
      g_ptr_array_add(analysis->varying, g_steal_pointer(&again));
      break;
    }
  }
  return true;
}

bool doubt_pair(Analysis *analysis, const json_t *record, Trial *base, Trial *changed,
                GError **error) {
  return !record_deviates(record) || candidate_changes(analysis, record_numerics(record, "id")) ||
         analysis_out_of_time(analysis) ||
         (repeat_trial(analysis, base, error) && repeat_trial(analysis, changed, error));
}
