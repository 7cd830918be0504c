#include "matrix/matrix.h"

#include "cli/commands.h"
#include "matrix/findings.h"
#include "matrix/tables.h"
#include "support/parallel.h"
#include "support/progress.h"

#include <math.h>

typedef struct {
  DesignRequest design;
  char *out;
  gboolean json;
  int jobs;
  double timeout;
} Request;

static void request_clear(Request *request) {
  DesignRequest *design = &request->design;
  GStrv lists[] = {design->compilers, design->studies, design->kernels, design->inputs,
                   design->configurations};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    g_strfreev(lists[i]);
  g_free(design->target);
  g_free(design->type);
  g_free(design->seeds);
  g_free(request->out);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool parse(Request *request, int argc, char **argv, GError **error) {
  DesignRequest *design = &request->design;
  const GOptionEntry options[] = {
      OPTION_TEXTS("cc", &design->compilers, "COMPILER",
                   "A clang or gcc; repeat it to compare compilers (default: " BMOA_CLANG ")"),
      OPTION_TEXT("target", &design->target, "NAME",
                  "x86-64-v3, x86-64 or aarch64 (default: this machine, with FMA if it has it)"),
      OPTION_TEXT("type", &design->type, "TYPE", "float32 (default) or float64"),
      OPTION_TEXT("seeds", &design->seeds, "LIST",
                  "Seeds of the inputs, as in 1-20,42 (default: 1)"),
      OPTION_FLAG("corpus", &design->corpus, "Run the common kernels on every input family"),
      OPTION_TEXTS("study", &design->studies, "FILE",
                   "Add kernels, inputs, configurations or targets (repeatable)"),
      OPTION_TEXTS("kernel", &design->kernels, "NAME", "Only this kernel (repeatable)"),
      OPTION_TEXTS("input", &design->inputs, "NAME",
                   "Only this input, for each kernel (repeatable)"),
      OPTION_TEXTS("configuration", &design->configurations, "NAME",
                   "Only this configuration, its pair and strict (repeatable)"),
      OPTION_TEXT("out", &request->out, "DIR", "The result folder (default: bmoa-out)"),
      OPTION_FLAG("json", &request->json, "Print the findings as JSON"),
      OPTION_NUMBER("jobs", INT, &request->jobs, "N",
                    "Builds and runs at a time (default: one for each core)"),
      OPTION_NUMBER("timeout", DOUBLE, &request->timeout, "SECONDS",
                    "The time limit of a run (default: 60)"),
      {0}};
  if (!parse_options(&argc, &argv, options, "",
                     "Runs small kernels on stress inputs under controlled flags, and tells which "
                     "mechanisms\nchange their results and whether for the better.",
                     "bmoa matrix --cc clang-19 --cc clang-22", error))
    return false;
  if (argc > 1)
    return fail(error, "matrix takes only options, not '%s'; name a compiler with --cc", argv[1]);
  if (request->jobs < 0)
    return fail(error, "--jobs cannot be negative");
  if (!(request->timeout > 0) || isinf(request->timeout))
    return fail(error, "--timeout must be a number of seconds above 0");
  if (!request->out)
    request->out = g_strdup("bmoa-out");
  parallel_set_jobs(request->jobs);
  return *request->out || fail(error, "--out needs the name of a folder");
}

static bool publish(Results *results, const json_t *records, GError **error) {
  g_autoptr(json_t) tables = tables_of(records);
  return results_publish(results, records, error) &&
         tables_write(tables, results->directory, error);
}

int command_matrix(int argc, char **argv, GError **error) {
  g_autoptr(json_t) arguments = json_texts(argv);
  g_auto(Request) request = {.timeout = 60};
  g_autoptr(Design) design =
      parse(&request, argc, argv, error) ? design_new(&request.design, error) : NULL;
  g_autoptr(Results) results =
      design && tables_check_place(request.out, error) ? results_open(request.out, error) : NULL;
  if (!results)
    return STATUS_TROUBLE;
  progress_start();
  g_autoptr(json_t) records = matrix_run(design, results, request.timeout, error);
  progress_end();
  json_object_set(tables_study(records), "arguments", arguments);
  if (!records || !publish(results, records, error))
    return STATUS_TROUBLE;

  g_autoptr(json_t) findings = findings_of(records);
  if (request.json) {
    json_dumpf(findings, stdout, JSON_INDENT(1));
    putchar('\n');
  } else {
    findings_print(stdout, findings, request.out);
  }
  return STATUS_SAME;
}
