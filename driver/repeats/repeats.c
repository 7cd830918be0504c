#include "repeats/first_run.h"
#include "support/files.h"

enum { RUNS_OF_A_SIDE = 3, RECHECKS = 2 };

/* Runs of one program, and what varied in them. */
typedef struct {
  const char *build;
  GPtrArray *trials;
  json_t *unstable;
} Group;

static void group_clear(gpointer data) {
  g_ptr_array_unref(((Group *)data)->trials);
  json_decref(((Group *)data)->unstable);
}

static GPtrArray *add_group(Repeats *repeats, const char *build, Trial *first) {
  Group group = {build, g_ptr_array_new_with_free_func((GDestroyNotify)trial_unref), json_array()};
  g_ptr_array_add(group.trials, trial_ref(first));
  g_array_append_val(repeats->groups, group);
  return group.trials;
}

void repeats_free(Repeats *repeats) {
  g_array_unref(repeats->groups);
  g_free(repeats);
}

static bool fill_group(const Engine *engine, GPtrArray *trials, unsigned count, GError **error) {
  while (trials->len < count) {
    Trial *again = engine_repeat(engine, trials->pdata[0], trials->len, error);
    if (!again)
      return false;
    g_ptr_array_add(trials, again);
  }
  return true;
}

static Repeats *run_sides(Engine *engine, const RepeatsRequest *request, GError **error) {
  g_autoptr(Repeats) repeats = g_new0(Repeats, 1);
  repeats->groups = g_array_new(FALSE, FALSE, sizeof(Group));
  g_array_set_clear_func(repeats->groups, group_clear);
  g_autoptr(Trial) baseline = first_run_try(engine, request, error);
  TrialRequest other = {.objects = request->candidate.objects, .link = request->candidate.link};
  g_autoptr(Trial) candidate = baseline ? engine_try(engine, &other, error) : NULL;
  if (!candidate)
    return NULL;
  repeats->baseline = baseline;
  repeats->candidate = candidate;
  repeats->candidate_runs = add_group(repeats, "candidate", candidate);
  unsigned count = MAX(request->least_runs, RUNS_OF_A_SIDE);
  if (!fill_group(engine, repeats->candidate_runs, count, error) ||
      !fill_group(engine, add_group(repeats, "baseline", baseline), count, error))
    return NULL;
  const GPtrArray *varying = request->varying_runs;
  for (guint i = 0; varying && i < varying->len; i += 2)
    g_ptr_array_add(add_group(repeats, "variant", varying->pdata[i]),
                    trial_ref(varying->pdata[i + 1]));
  return g_steal_pointer(&repeats);
}

Repeats *repeats_run(Engine *engine, Comparator *comparator, const RepeatsRequest *request,
                     GError **error) {
  g_autoptr(Repeats) repeats = run_sides(engine, request, error);
  if (!repeats)
    return NULL;
  for (guint g = 0; g < repeats->groups->len; g++) {
    const Group *group = &g_array_index(repeats->groups, Group, g);
    Trial **trials = (Trial **)group->trials->pdata;
    for (guint i = 1; i < group->trials->len; i++) {
      g_autoptr(json_t) more =
          comparator_exclude_unstable(comparator, trials[0]->observation, trials[i]->observation);
      json_array_extend(group->unstable, more);
    }
  }
  const Observation *baseline = repeats->baseline->observation;
  repeats->deviates = !comparator_same(comparator, baseline, repeats->candidate->observation);
  if (!repeats->baseline->stored)
    return g_steal_pointer(&repeats);
  /* The input digest cannot see all that a run reads, so stored runs must pass one fresh run. */
  TrialRequest again = {request->baseline.objects, request->baseline.link, .fresh = true};
  g_autoptr(Trial) fresh = engine_try(engine, &again, error);
  bool holds = fresh && comparator_same(comparator, baseline, fresh->observation);
  if (!fresh || !remove_tree(fresh->folder, error))
    return NULL;
  if (holds)
    return g_steal_pointer(&repeats);
  return engine_forget_runs(engine, error) ? repeats_run(engine, comparator, request, error) : NULL;
}

bool repeats_record(const Repeats *repeats, Ledger *ledger, GError **error) {
  for (guint i = 0; i < repeats->groups->len; i++) {
    const Group *group = &g_array_index(repeats->groups, Group, i);
    json_t *record = ledger_add_repeats(ledger, (Trial **)group->trials->pdata, group->trials->len,
                                        group->unstable, error);
    if (!record)
      return false;
    record_set_context(record, "build", json_string(group->build));
  }
  return true;
}

bool repeats_recheck(const Engine *engine, const Comparator *comparator, Trial *trial,
                     GPtrArray *varying_runs, GError **error) {
  for (unsigned repeat = 1; repeat <= RECHECKS; repeat++) {
    g_autoptr(Trial) again = engine_repeat(engine, trial, repeat, error);
    if (!again)
      return false;
    if (!comparator_same(comparator, trial->observation, again->observation)) {
      g_ptr_array_add(varying_runs, trial_ref(trial));
      g_ptr_array_add(varying_runs, g_steal_pointer(&again));
      break;
    }
  }
  return true;
}
