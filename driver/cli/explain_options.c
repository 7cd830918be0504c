#include "cli/explain_options.h"

#include "cli/commands.h"
#include "support/parallel.h"

#include <math.h>

enum { MIN_BITS = 64, MAX_BITS = 65536, TIMEOUT = 60, LAUNCHED_TIMEOUT = 7 * 24 * 3600 };

/* The options that need checking, as they were typed. */
typedef struct {
  char *goal, *depth, *reference, *fail_on;
  int jobs;
  gint64 ulps;
} Typed;

static bool choose(const char *option, const char *word, const char *const *choices, int *index,
                   GError **error) {
  for (int i = 0; word && choices[i]; i++) {
    if (g_ascii_strcasecmp(word, choices[i]) == 0) {
      *index = i;
      return true;
    }
  }
  g_autofree char *list = g_strjoinv(", ", (char **)choices);
  return !word || fail(error, "%s must be one of %s, not '%s'", option, list, word);
}

static bool parse_reference(char *word, ExplainOptions *options, GError **error) {
  static const char *const names[] = {"auto", "mpfr", "wide", "stable", "none", NULL};
  guint64 bits = 0;
  if (word && g_ascii_strncasecmp(word, "mpfr:", strlen("mpfr:")) == 0) {
    if (!g_ascii_string_to_unsigned(word + strlen("mpfr:"), 10, MIN_BITS, MAX_BITS, &bits, NULL))
      return fail(error, "--reference mpfr:BITS takes %d to %d bits", MIN_BITS, MAX_BITS);
    word[strlen("mpfr")] = '\0';
  }
  int choice = USE_AUTO;
  if (!choose("--reference", word, names, &choice, error))
    return false;
  options->reference = choice;
  options->reference_bits = (int)bits;
  return choice != USE_STABLE || options->stable ||
         fail(error, "--reference stable needs --stable, the compiler call that builds it");
}

static bool check(ExplainRequest *request, const Typed *typed, GError **error) {
  static const char *const failures[] = {"deviation", "degradation", NULL};
  ExplainOptions *options = &request->analysis;
  const struct {
    const char *option;
    double value;
  } amounts[] = {{"--jobs", typed->jobs},
                 {"--ulp-tolerance", (double)typed->ulps},
                 {"--budget", options->budget},
                 {"--timeout", options->timeout},
                 {"--abs-tolerance", options->tolerance.absolute},
                 {"--rel-tolerance", options->tolerance.relative}};
  for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++)
    if (!isfinite(amounts[i].value) || amounts[i].value < 0)
      return fail(error, "%s must be a finite number, zero or more", amounts[i].option);

  const char *const sides[][2] = {{"--baseline", options->baseline},
                                  {"--baseline-run", options->baseline_run},
                                  {"--baseline-build", options->baseline_build}};
  for (size_t i = 0; i < G_N_ELEMENTS(sides); i++)
    if (sides[i][1] && !sides[i][1][strspn(sides[i][1], " \t\n")])
      return fail(error, "%s is empty", sides[i][0]);

  int depth = DEPTH_LINE;
  int goal = GOAL_AUTO;
  if (!choose("--goal", typed->goal, goal_names, &goal, error) ||
      !choose("--depth", typed->depth, depth_names, &depth, error) ||
      !choose("--fail-on", typed->fail_on, failures, &request->only_degradation, error) ||
      !parse_reference(typed->reference, options, error))
    return false;
  parallel_set_jobs(typed->jobs);
  if (goal == GOAL_ACCURACY && options->reference == USE_NONE)
    return fail(error,
                "--goal accuracy counts digits against a reference, so drop --reference none");
  options->goal = goal;
  options->depth = depth;
  options->tolerance.ulps = (guint64)typed->ulps;
  options->launched = request->launcher != NULL;
  if (options->timeout == 0)
    options->timeout = options->launched ? LAUNCHED_TIMEOUT : TIMEOUT;
  options->budget = fmin(options->budget, G_MAXINT);
  /* git bisect needs only the exit status. */
  options->detect_only = request->bisect && !typed->depth;
  if (request->bisect && !typed->reference && !request->only_degradation && goal != GOAL_ACCURACY)
    options->reference = USE_NONE;
  if (!request->out)
    request->out = g_strdup("bmoa-out");
  return *request->build || fail(error, "no build command; it goes after '--', as in\n"
                                        "  bmoa explain -- clang-22 -O2 prog.c -lm");
}

bool explain_request_parse(ExplainRequest *request, int argc, char **argv, GError **error) {
  ExplainOptions *options = &request->analysis;
  Typed typed = {0};
  const GOptionEntry entries[] = {
      OPTION_TEXT("run", &request->run, "COMMAND",
                  "What runs the program (default: the one program built)"),
      OPTION_TEXT("out", &request->out, "DIR", "Where results go (default: bmoa-out)"),
      OPTION_FLAG("json", &request->json, "Print the answer as JSON"),
      OPTION_TEXT("goal", &typed.goal, "GOAL", "auto (default), bits, pass or accuracy"),
      OPTION_TEXT("depth", &typed.depth, "DEPTH", "mechanism, function, line (default) or pass"),
      OPTION_FLAG("all-pairs", &options->all_pairs, "Try every mechanism both ways, for its role"),
      OPTION_TEXT("reference", &typed.reference, "KIND",
                  "auto (default), mpfr[:BITS], wide, stable or none"),
      OPTION_TEXT("stable", &options->stable, "CALL",
                  "A compiler call that builds a stable algorithm"),
      OPTION_TEXT("baseline", &options->baseline, "'CC FLAGS'",
                  "Compare with this compiler or these flags"),
      OPTION_TEXT("baseline-run", &options->baseline_run, "COMMAND",
                  "Compare with the program run this way"),
      OPTION_TEXT("baseline-build", &options->baseline_build, "COMMAND",
                  "Compare with what this command builds"),
      OPTION_NUMBER("abs-tolerance", DOUBLE, &options->tolerance.absolute, "X",
                    "Tolerate differences up to X"),
      OPTION_NUMBER("rel-tolerance", DOUBLE, &options->tolerance.relative, "X",
                    "Tolerate relative differences up to X"),
      OPTION_NUMBER("ulp-tolerance", INT64, &typed.ulps, "N", "Tolerate N units in the last place"),
      OPTION_TEXT("fail-on", &typed.fail_on, "WHAT",
                  "Exit with 1 on deviation (default) or degradation"),
      OPTION_FLAG("bisect", &request->bisect,
                  "For git bisect run: only detect, and exit 125 on trouble"),
      OPTION_TEXTS("only", &options->only, "GLOB", "Compare only these outputs"),
      OPTION_TEXTS("ignore", &options->ignore, "GLOB", "Leave these outputs out"),
      OPTION_TEXTS("return", &options->returns, "FUNCTION",
                   "Also compare what this function returns"),
      OPTION_TEXT("stdin", &request->input, "FILE", "The input of every run (- for ours)"),
      OPTION_TEXT("launcher", &request->launcher, "COMMAND",
                  "Start runs through mpirun, srun or the like"),
      OPTION_NUMBER("timeout", DOUBLE, &options->timeout, "SECONDS",
                    "When a run counts as hung (default: 60)"),
      OPTION_NUMBER("budget", DOUBLE, &options->budget, "SECONDS",
                    "End the search with a partial answer"),
      OPTION_NUMBER("jobs", INT, &typed.jobs, "N",
                    "Compiles and runs at once (default: the cores)"),
      G_OPTION_ENTRY_NULL};
  bool parsed = parse_options(
      &argc, &argv, entries, "-- BUILD COMMAND...",
      "Names the mechanism, function, line and pass that make a build's floating-point results\n"
      "differ from a strict build's, says whether they got better or worse, and how to undo it.",
      "bmoa explain -- clang-22 -O2 -march=x86-64-v3 -ffast-math prog.c -lm\n"
      "  bmoa explain --run './solver input.txt' -- make CC=clang-22",
      error);
  request->build = argv + 1;
  parsed = parsed && check(request, &typed, error);
  g_free(typed.goal);
  g_free(typed.depth);
  g_free(typed.reference);
  g_free(typed.fail_on);
  return parsed;
}

void explain_request_clear(ExplainRequest *request) {
  g_free(request->run);
  g_free(request->out);
  g_free(request->launcher);
  g_free(request->input);
  g_free(request->analysis.stable);
  g_free(request->analysis.baseline);
  g_free(request->analysis.baseline_run);
  g_free(request->analysis.baseline_build);
  g_strfreev(request->analysis.only);
  g_strfreev(request->analysis.ignore);
  g_strfreev(request->analysis.returns);
}
