/* Each side runs twice, the second time with a slow clock. Further runs are made only where they
 * could change the answer, or are needed by a search. */
#include "abi/abi.h"
#include "compare/learning.h"
#include "repeats/clock_runs.h"
#include "repeats/description.h"
#include "repeats/first_run.h"
#include "repeats/marked_build.h"
#include "repeats/moved_run.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/progress.h"

/* Runs of each side. */
enum { USUAL_RUNS = 2, CONCURRENT_RUNS = 3, RUNS_IN_DOUBT = 5, RUNS_AT_THE_MARGIN = 9 };
enum { RECHECKS = 2 };
enum { CANDIDATE_GROUP, BASELINE_GROUP, SIDE_GROUPS };

static GPtrArray *trials_of(const Repeats *repeats, guint group) {
  return repeats->trials->pdata[group];
}

/* Takes `trial`. */
static void add_run(Repeats *repeats, guint group, Trial *trial) {
  g_ptr_array_add(trials_of(repeats, group), trial);
  g_ptr_array_add(g_array_index(repeats->groups, RunGroup, group).runs, trial->observation);
}

/* Takes `second`, which may be NULL. */
static void add_group(Repeats *repeats, RunsKind kind, Trial *first, Trial *second) {
  guint group = repeats->groups->len;
  run_groups_add(repeats->groups, kind);
  g_ptr_array_add(repeats->trials, g_ptr_array_new_with_free_func((GDestroyNotify)trial_unref));
  add_run(repeats, group, trial_ref(first));
  if (second)
    add_run(repeats, group, second);
}

void repeats_free(Repeats *repeats) {
  g_array_unref(repeats->groups);
  g_ptr_array_unref(repeats->trials);
  g_free(repeats);
}

typedef struct {
  const Repeats *repeats;
  unsigned first_repeat;
  Trial **trials; /* the candidate's and the baseline's in turn */
} Round;

static bool run_repeat(unsigned index, void *data, GError **error) {
  const Round *round = data;
  round->trials[index] =
      repeat_with_any_clock(trials_of(round->repeats, index % SIDE_GROUPS)->pdata[0],
                            round->first_repeat + index / SIDE_GROUPS, error);
  return round->trials[index] != NULL;
}

/* Runs each side until it has `runs`, and learns anew if there is anything new. */
static bool repeat_sides(Comparator *comparator, Repeats *repeats, unsigned runs, Lesson *lesson,
                         GError **error) {
  unsigned made = repeats->candidate_runs->len;
  /* A candidate that crashes or loops deviates in any case. */
  if (runs <= made || (made > 1 && repeats->candidate->status.end != RUN_EXITED))
    return true;
  unsigned count = SIDE_GROUPS * (runs - made);
  g_autofree Trial **trials = g_new0(Trial *, count);
  bool ran = parallel_for(count, run_repeat, &(Round){repeats, made, trials}, error);
  for (unsigned i = 0; i < count; i++)
    if (trials[i])
      add_run(repeats, i % SIDE_GROUPS, trials[i]);
  if (ran)
    *lesson = comparator_learn(comparator, repeats->groups);
  return ran;
}

static Repeats *run_sides(const RepeatsRequest *request, GError **error) {
  g_autoptr(Trial) baseline = first_run_of_baseline(request, error);
  g_autoptr(Trial) candidate = baseline ? first_run_of_candidate(request, error) : NULL;
  if (!candidate)
    return NULL;
  Repeats *repeats = g_new(Repeats, 1);
  *repeats = (Repeats){baseline, candidate, .groups = run_groups_new(),
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
  add_group(repeats, RUNS_OF_CANDIDATE, candidate, NULL);
  add_group(repeats, RUNS_OF_BASELINE, baseline, NULL);
  repeats->candidate_runs = trials_of(repeats, CANDIDATE_GROUP);
  const GPtrArray *varying = request->varying_runs;
  for (guint i = 0; varying && i < varying->len; i += 2)
    add_group(repeats, RUNS_OF_VARIANT, varying->pdata[i], trial_ref(varying->pdata[i + 1]));
  return repeats;
}

static bool mark_sides(const RepeatsRequest *request, Repeats *repeats, GError **error) {
  const SideBuild *builds[] = {&request->baseline, &request->candidate};
  Trial *plain[] = {repeats->baseline, repeats->candidate};
  Trial *marked[2] = {NULL};
  bool done = description_find(builds, plain, marked, error);
  for (int side = 0; side < 2; side++)
    if (marked[side])
      add_group(repeats, side ? RUNS_OF_MARKED_CANDIDATE : RUNS_OF_MARKED_BASELINE, plain[side],
                marked[side]);
  return done;
}

/* These could explain a deviation, and a search needs them if they do not. */
static bool experiment(Comparator *comparator, const RepeatsRequest *request, Repeats *repeats,
                       Lesson *lesson, GError **error) {
  /* No timing, and nothing that a build says of itself, can mislead a search for a status. */
  if (comparator_goal_for(comparator, repeats->baseline->observation,
                          repeats->candidate->observation) == GOAL_PASS)
    return true;
  guint known_groups = repeats->groups->len;
  if (!repeat_reads_no_clock(trials_of(repeats, BASELINE_GROUP)->pdata[1])) {
    Trial *jumping = repeat_with_jumping_clock(repeats->baseline, error);
    if (!jumping)
      return false;
    add_group(repeats, RUNS_WITH_JUMPING_CLOCK, repeats->baseline, jumping);
  }
  Trial *moved = NULL;
  if (lesson->may_describe_build &&
      !moved_run_try(&request->baseline, repeats->baseline, &moved, error))
    return false;
  if (moved)
    add_group(repeats, RUNS_AT_OTHER_ADDRESS, repeats->baseline, moved);
  if ((lesson->may_describe_build || side_may_hold_its_time(&request->baseline)) &&
      !mark_sides(request, repeats, error))
    return false;
  if (repeats->groups->len > known_groups)
    *lesson = comparator_learn(comparator, repeats->groups);
  return true;
}

/* A candidate that only sometimes fails or gives a NaN is represented by such a run. */
static bool choose_failing_run(Comparator *comparator, Repeats *repeats) {
  gpointer *trials = repeats->candidate_runs->pdata;
  gpointer *runs = g_array_index(repeats->groups, RunGroup, CANDIDATE_GROUP).runs->pdata;
  for (guint i = 1; i < repeats->candidate_runs->len; i++) {
    const Trial *trial = trials[i];
    if (g_environ_getenv(trial->environment, BMOA_ENV_CLOCK) ||
        !comparator_finds_failure(comparator, repeats->baseline->observation, runs[i]))
      continue;
    runs[i] = runs[0];
    trials[i] = trials[0];
    trials[0] = repeats->candidate = (Trial *)trial;
    runs[0] = trial->observation;
    return true;
  }
  return false;
}

static Repeats *judge_sides(Comparator *comparator, const RepeatsRequest *request, GError **error) {
  g_autoptr(Repeats) repeats = run_sides(request, error);
  if (!repeats)
    return NULL;
  bool is_concurrent = observation_is_concurrent(repeats->baseline->observation);
  unsigned runs = MAX(request->least_runs, is_concurrent ? CONCURRENT_RUNS : USUAL_RUNS);
  Lesson lesson = {0};
  if (!repeat_sides(comparator, repeats, runs, &lesson, error))
    return NULL;
  if (!lesson.deviates && choose_failing_run(comparator, repeats))
    lesson = comparator_learn(comparator, repeats->groups);
  if ((lesson.deviates && !experiment(comparator, request, repeats, &lesson, error)) ||
      (lesson.may_be_chance && !repeat_sides(comparator, repeats, RUNS_IN_DOUBT, &lesson, error)) ||
      (lesson.is_marginal &&
       !repeat_sides(comparator, repeats, RUNS_AT_THE_MARGIN, &lesson, error)))
    return NULL;
  repeats->deviates = lesson.deviates;
  return g_steal_pointer(&repeats);
}

/* The input digest cannot see all that a run reads, so stored runs must pass one fresh run. */
static bool check_stored_run(const Comparator *comparator, const SideBuild *side,
                             const Trial *stored, bool *hold, GError **error) {
  if (!stored->stored || !*hold)
    return true;
  g_autoptr(Trial) fresh =
      engine_try(side->engine, &(TrialRequest){side->objects, side->link, .fresh = true}, error);
  *hold = fresh && comparator_same(comparator, stored->observation, fresh->observation);
  return fresh && remove_tree(fresh->folder, error);
}

static bool check_compared(const Comparator *comparator, const Repeats *repeats, GError **error) {
  const Trial *repeat = trials_of(repeats, BASELINE_GROUP)->pdata[1];
  g_autoptr(GError) failure = NULL;
  if (repeats->deviates || comparator_check_compared(comparator, repeats->baseline->observation,
                                                     repeat->observation, &failure))
    return true;
  g_autofree char *words =
      repeats->baseline->status.code ? trial_last_words(repeats->baseline) : NULL;
  return fail(error, "%s%s", failure->message, words ? words : "");
}

Repeats *repeats_run(Comparator *comparator, const RepeatsRequest *request, GError **error) {
  for (;;) {
    g_autoptr(Repeats) repeats = judge_sides(comparator, request, error);
    bool hold = true;
    bool runs_alike = request->baseline.engine->runner == request->candidate.engine->runner;
    if (!repeats ||
        !check_stored_run(comparator, &request->baseline, repeats->baseline, &hold, error) ||
        (!runs_alike &&
         !check_stored_run(comparator, &request->candidate, repeats->candidate, &hold, error)))
      return NULL;
    if (hold)
      return check_compared(comparator, repeats, error) ? g_steal_pointer(&repeats) : NULL;
    progress_note("starting again: the stored runs no longer match a fresh one");
    /* No run is stored after this, so it happens once. */
    if (!engine_forget_runs(request->baseline.engine, error) ||
        !engine_forget_runs(request->candidate.engine, error))
      return NULL;
  }
}

bool repeats_record(const Repeats *repeats, Ledger *ledger, GError **error) {
  for (guint i = 0; i < repeats->groups->len; i++) {
    const RunGroup *group = &g_array_index(repeats->groups, RunGroup, i);
    const GPtrArray *trials = trials_of(repeats, i);
    json_t *record =
        ledger_add_repeats(ledger, (Trial **)trials->pdata, trials->len, group->set_aside, error);
    if (!record)
      return false;
    record_set_context(record, "build", json_string(runs_kind_names[group->kind].build));
    record_set_context(record, "experiment", json_text(runs_kind_names[group->kind].experiment));
  }
  return true;
}

json_t *repeats_record_one_program(Trial *const *trials, size_t count, Comparator *scout,
                                   Ledger *ledger, GError **error) {
  g_autoptr(GArray) groups = run_groups_new();
  GPtrArray *runs = run_groups_add(groups, RUNS_OF_BASELINE);
  for (size_t i = 0; i < count; i++)
    g_ptr_array_add(runs, trials[i]->observation);
  comparator_learn(scout, groups);
  return ledger_add_repeats(ledger, trials, count, g_array_index(groups, RunGroup, 0).set_aside,
                            error);
}

bool repeats_recheck(const Comparator *comparator, Trial *trial, GPtrArray *varying_runs,
                     GError **error) {
  for (unsigned repeat = 1; repeat <= RECHECKS; repeat++) {
    g_autoptr(Trial) again = repeat_with_any_clock(trial, repeat, error);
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
