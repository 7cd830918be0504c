/* Runs both builds repeatedly, to learn what is stable and whether it deviates. */
#include "explain/plan.h"
#include "explain/sides.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/progress.h"

#include <math.h>

/* A variant that takes this much longer than the baseline is taken to loop. */
static const double slack_seconds = 2, slack_factor = 20;
/* A shell reports with this, and the next, that it could not start a command. */
enum { SHELL_CANNOT_RUN = 126 };

static bool choose_side(const Subject *subject, const void *side, const Object **object,
                        GError **error G_GNUC_UNUSED) {
  *object = subject->objects[*(const Side *)side];
  return true;
}

static Trial *run_side(const Analysis *analysis, Side side, TrialRequest request, GError **error) {
  request.link = side == SIDE_BASELINE ? &analysis->baseline_link : NULL;
  return try_objects(analysis, choose_side, &side, request, error);
}

/* Results go by the function's readable name, which a mangled symbol does not show. */
static bool check_returns(const Analysis *analysis, const Trial *trial, GError **error) {
  for (char **name = analysis->options->returns; name && *name; name++) {
    g_autofree char *glob = g_strdup_printf("*%s*()*", **name == '_' ? "" : *name);
    if (!observation_has_output(trial->observation, glob))
      return fail(error,
                  "--return: the run gave no result of '%s'; it must name a function of the "
                  "build that is called and returns a number",
                  *name);
  }
  return true;
}

/* A baseline that does not run leaves nothing to compare with. */
static bool check_baseline(const Analysis *analysis, const Trial *trial, GError **error) {
  const char *who = analysis_is_across(analysis) ? "baseline" : "strict";
  int code = trial->status.code;
  int signal = run_status_signal(&trial->status);
  g_autofree char *words = trial_last_words(trial);
  if (trial->status.flooded)
    return fail(error,
                "the program passed the output limit even in the %s build; if it does not loop, "
                "allow more with BMOA_OUTPUT_LIMIT=MEBIBYTES",
                who);
  if (trial->status.end == RUN_TIMED_OUT)
    return fail(error,
                "the program did not end within %g s, even in the %s build; if it does not hang, "
                "allow more with --timeout SECONDS",
                analysis->engine->timeout, who);
  if (signal)
    return fail(error, "the program crashes even in the %s build: %s (signal %d)%s", who,
                g_strsignal(signal), signal, words);
  if (code == SHELL_CANNOT_RUN || code == SHELL_CANNOT_RUN + 1)
    return fail(error, "the run command could not start the program (exit status %d)%s", code,
                words);
  if (!observation_has_runtime(trial->observation))
    return fail(error, "the run command started no program that the build links; check --run%s",
                words);
  return true;
}

typedef struct {
  const Analysis *analysis;
  Trial **trials; /* the candidate's repeats, then the baseline's */
} Repeats;

static bool run_repeat(unsigned index, void *data, GError **error) {
  const Repeats *repeats = data;
  unsigned count = repeats->analysis->repeats;
  if (!repeats->trials[index])
    repeats->trials[index] =
        run_side(repeats->analysis, index / count, (TrialRequest){.repeat = index % count}, error);
  return repeats->trials[index] != NULL;
}

static void unref_if_any(gpointer trial) {
  if (trial)
    trial_unref(trial);
}

/* The baseline runs first, with the user's time limit, and sets the limit for all other runs. */
static GPtrArray *run_repeats(Analysis *analysis, GError **error) {
  g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func(unref_if_any);
  g_ptr_array_set_size(trials, (gint)(SIDE_COUNT * analysis->repeats));
  analysis->engine->timeout = analysis->options->timeout;
  Trial *first = run_side(analysis, SIDE_BASELINE, (TrialRequest){.patient = true}, error);
  trials->pdata[analysis->repeats] = first;
  if (!first || !check_baseline(analysis, first, error) || !check_returns(analysis, first, error))
    return NULL;
  analysis->engine->timeout = slack_seconds + slack_factor * first->status.seconds;
  if (!parallel_for(trials->len, run_repeat, &(Repeats){analysis, (Trial **)trials->pdata}, error))
    return NULL;
  return g_steal_pointer(&trials);
}

/* Repeats of one program, and what varied in them. */
typedef struct {
  const char *build;
  Trial *const *trials;
  unsigned count;
  json_t *unstable;
} Series;

static void series_clear(gpointer series) {
  json_decref(((Series *)series)->unstable);
}

static void exclude_unstable(Analysis *analysis, GArray *all, Series series) {
  series.unstable = json_array();
  for (unsigned i = 1; i < series.count; i++) {
    g_autoptr(json_t) more = comparator_exclude_unstable(
        analysis->comparator, series.trials[0]->observation, series.trials[i]->observation);
    json_array_extend(series.unstable, more);
  }
  g_array_append_val(all, series);
}

/* The input digest cannot see all that a run reads, so stored runs must pass one fresh run. */
static bool check_stored_runs(Analysis *analysis, const Trial *stored, bool *stale,
                              GError **error) {
  g_autoptr(Trial) fresh = run_side(analysis, SIDE_BASELINE, (TrialRequest){.fresh = true}, error);
  *stale = fresh && !comparator_same(analysis->comparator, stored->observation, fresh->observation);
  return fresh && remove_tree(fresh->folder, error) &&
         (!*stale || engine_forget_runs(analysis->engine, error));
}

static bool record_repeats(Analysis *analysis, const GArray *all, GError **error) {
  for (guint i = 0; i < all->len; i++) {
    const Series *series = &g_array_index(all, Series, i);
    json_t *record = ledger_add_repeats(analysis->ledger, series->trials, series->count,
                                        series->unstable, error);
    if (!record)
      return false;
    record_set_context(record, "build", json_string(series->build));
  }
  return true;
}

bool establish_baseline(Analysis *analysis, Finding *finding, GError **error) {
  progress_step("building the baseline");
  if (!sides_build(analysis, error))
    return false;
  progress_step("repeating both builds");
  g_autoptr(GPtrArray) array = run_repeats(analysis, error);
  if (!array)
    return false;
  Trial **trials = (Trial **)array->pdata;
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Series));
  g_array_set_clear_func(all, series_clear);
  for (Side side = 0; side < SIDE_COUNT; side++) {
    Trial **own = trials + (size_t)side * analysis->repeats;
    analysis->trials[side] = trial_ref(own[0]);
    exclude_unstable(
        analysis, all,
        (Series){side == SIDE_CANDIDATE ? "candidate" : "baseline", own, analysis->repeats, NULL});
  }
  for (guint i = 0; i < analysis->varying->len; i += 2)
    exclude_unstable(analysis, all,
                     (Series){"variant", (Trial **)analysis->varying->pdata + i, 2, NULL});
  analysis->target = trial_ref(analysis->trials[SIDE_BASELINE]);
  analysis->candidate_seconds = INFINITY;
  for (unsigned i = 0; i < analysis->repeats; i++)
    analysis->candidate_seconds =
        fmin(analysis->candidate_seconds, analysis_work_seconds(analysis, trials[i]));

  bool stale = false;
  if (analysis->target->stored && !check_stored_runs(analysis, analysis->target, &stale, error))
    return false;
  bool same = comparator_same(analysis->comparator, analysis->target->observation,
                              analysis->trials[SIDE_CANDIDATE]->observation);
  *finding = same ? FOUND_NOTHING : FOUND_DEVIATION;
  if (stale)
    *finding = FOUND_STALE_RUNS;
  return ledger_use_comparator(analysis->ledger, analysis->comparator, error) &&
         record_repeats(analysis, all, error);
}
