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

static bool check_ending(const RepeatsRequest *request, const Trial *trial, GError **error) {
  const char *who = request->baseline.strict ? "strict" : "baseline";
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
                request->timeout, who);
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

Trial *first_run_try(Engine *engine, const RepeatsRequest *request, GError **error) {
  const SideBuild *side = &request->baseline;
  engine->timeout = request->timeout;
  g_autoptr(Trial) trial =
      engine_try(engine, &(TrialRequest){side->objects, side->link, .patient = true}, error);
  if (!trial || !check_ending(request, trial, error) ||
      !check_returns(request->returns, trial, error))
    return NULL;
  engine->timeout = slack_seconds + slack_factor * trial->status.seconds;
  return g_steal_pointer(&trial);
}
