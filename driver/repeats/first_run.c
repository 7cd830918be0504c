#include "repeats/first_run.h"

/* A variant that takes this much longer than the baseline is taken to loop. */
static const double slack_seconds = 2, slack_factor = 20;
/* A shell reports with this, and the next, that it could not start a command. */
enum { SHELL_CANNOT_RUN = 126 };

/* Results go by the function's readable name, which a mangled symbol does not show. */
static bool check_returns(char *const *returns, const Trial *trial, GError **error) {
  for (char *const *name = returns; name && *name; name++) {
    g_autofree char *glob = g_strdup_printf("*%s*()*", **name == '_' ? "" : *name);
    if (!observation_has_output(trial->observation, glob))
      return fail(error,
                  "--return: the run gave no result of '%s'; it must name a function of the "
                  "build that is called and returns a number",
                  *name);
  }
  return true;
}

static bool check_start(const Trial *trial, bool is_baseline_run, GError **error) {
  const char *command = is_baseline_run ? "the baseline's run command" : "the run command";
  const char *option = is_baseline_run ? "--baseline-run" : "--run";
  int code = trial->status.code;
  g_autofree char *words = trial_last_words(trial);
  if (code == SHELL_CANNOT_RUN || code == SHELL_CANNOT_RUN + 1)
    return fail(error, "%s could not start the program (exit status %d)%s", command, code, words);
  return observation_has_runtime(trial->observation) ||
         fail(error, "%s started no program that the build links; check %s%s", command, option,
              words);
}

static bool check_ending(const RepeatsRequest *request, const Trial *trial, GError **error) {
  const char *who = request->baseline.strict ? "strict" : "baseline";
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
                request->timeout, who);
  if (signal)
    return fail(error, "the program crashes even in the %s build: %s (signal %d)%s", who,
                g_strsignal(signal), signal, words);
  return check_start(trial, request->baseline.engine->runner != request->candidate.engine->runner,
                     error);
}

static Trial *try_patiently(const RepeatsRequest *request, const SideBuild *side, GError **error) {
  TrialRequest patient = {side->objects, side->link, .patient = true, .timeout = request->timeout};
  Trial *trial = engine_try(side->engine, &patient, error);
  if (trial)
    side->engine->timeout = trial->status.end == RUN_TIMED_OUT
                                ? request->baseline.engine->timeout
                                : slack_seconds + slack_factor * trial->status.seconds;
  return trial;
}

Trial *first_run_of_baseline(const RepeatsRequest *request, GError **error) {
  g_autoptr(Trial) trial = try_patiently(request, &request->baseline, error);
  return trial && check_ending(request, trial, error) &&
                 check_returns(request->returns, trial, error)
             ? g_steal_pointer(&trial)
             : NULL;
}

/* Emulated, unoptimized or with fewer threads, it may take any time longer than the baseline. */
Trial *first_run_of_candidate(const RepeatsRequest *request, GError **error) {
  const SideBuild *side = &request->candidate;
  if (side->engine == request->baseline.engine)
    return engine_try(side->engine, &(TrialRequest){side->objects, .link = side->link}, error);
  g_autoptr(Trial) trial = try_patiently(request, side, error);
  return trial && (trial->status.end != RUN_EXITED || check_start(trial, false, error))
             ? g_steal_pointer(&trial)
             : NULL;
}
