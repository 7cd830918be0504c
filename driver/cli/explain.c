#include "cli/commands.h"
#include "cli/explain_sides.h"
#include "records/restore.h"
#include "reports/summary.h"
#include "reports/terminal.h"
#include "support/progress.h"

#include <gio/gunixinputstream.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

/* git bisect skips a commit that exits with this. */
enum { STATUS_UNTESTABLE = 125, PIPE_PATIENCE_MS = 200 };

/* A pipe that stays silent is more likely inherited than meant, and reading it would never end. */
static bool stdin_has_input(void) {
  struct stat status;
  if (fstat(STDIN_FILENO, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode)))
    return false;
  if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, PIPE_PATIENCE_MS) > 0)
    return true;
  fputs("bmoa: note: standard input is silent, so runs get none; --stdin - waits for it\n", stderr);
  return false;
}

/* Sets `path` to a file that every run can read, or leaves it NULL. */
static bool keep_input(const ExplainRequest *request, Store *store, char **path, GError **error) {
  if (!request->input && !stdin_has_input())
    return true;
  g_autoptr(GInputStream) from = NULL;
  if (request->input && strcmp(request->input, "-") != 0) {
    g_autoptr(GFile) file = g_vfs_get_file_for_path(g_vfs_get_local(), request->input);
    from = (GInputStream *)g_file_read(file, NULL, error);
  } else {
    from = g_unix_input_stream_new(STDIN_FILENO, FALSE);
  }
  *path = store_path(store, "stdin", NULL);
  g_autoptr(GFile) copy = g_vfs_get_file_for_path(g_vfs_get_local(), *path);
  g_autoptr(GFileOutputStream) to =
      from ? g_file_replace(copy, NULL, FALSE, G_FILE_CREATE_PRIVATE, NULL, error) : NULL;
  return to && g_output_stream_splice((GOutputStream *)to, from,
                                      G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, NULL, error) >= 0;
}

static bool cite_input(Results *results, const char *path, json_t *program, GError **error) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
  g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
  json_t *cited = bytes ? results_cite_bytes(results, "stdin", "bin", bytes, error) : NULL;
  record_set_evidence(program, "stdin", cited);
  return cited != NULL;
}

static json_t *explain_build(const ExplainRequest *request, Results *results, char **words,
                             GError **error) {
  g_autofree char *input = NULL;
  g_auto(SideSetups) sides = {0};
  if (!keep_input(request, results->store, &input, error) ||
      !side_setups_init(&sides, request, results->store, input, error))
    return NULL;
  const Workload *workload = sides.candidate.workload;
  const Workload *other = sides.baseline.workload;
  ExplainOptions options = request->analysis;
  options.run = sides.candidate.run;
  options.unchecked = other && other->unchecked ? other->unchecked : workload->unchecked;
  g_autoptr(Explanation) explanation =
      explain(sides.candidate.engine, sides.baseline.engine, results, &options, error);
  if (!explanation)
    return NULL;

  json_t *program = explanation->program;
  record_set_context(program, "arguments", json_texts(words));
  record_set_context(program, "build", json_texts(request->build));
  record_set_context(program, "run", json_text(sides.candidate.run));
  if (*workload->generators)
    record_set_context(program, "generators", json_texts(workload->generators));
  record_set_context(program, "launcher", json_text(request->launcher));
  record_set_context(program, "cost", store_cost(results->store));
  if ((input && !cite_input(results, input, program, error)) ||
      !restore_policy_write(results, sides.candidate.build, explanation->policy, program, error) ||
      !results_publish(results, explanation->records, error))
    return NULL;
  return json_incref(explanation->records);
}

/* An output without a verdict may have degraded, so a gate must not let it through. */
static int status_of(const ExplainRequest *request, const json_t *summary) {
  const json_t *counts = json_object_get(summary, "counts");
  if (request->only_degradation)
    return json_get_int(counts, "degradation") || json_get_int(counts, "unknown");
  const json_t *misses_goal = json_object_get(summary, "misses_goal");
  return json_is_null(misses_goal) ? STATUS_TROUBLE : json_is_true(misses_goal);
}

int command_explain(int argc, char **argv, GError **error) {
  g_auto(GStrv) words = g_strdupv(argv);
  g_auto(ExplainRequest) request = {0};
  if (!explain_request_parse(&request, argc, argv, error))
    return STATUS_TROUBLE;
  g_autoptr(Results) results = results_open(request.out, error);
  progress_start();
  g_autoptr(json_t) records = results ? explain_build(&request, results, words, error) : NULL;
  progress_end();
  if (!records)
    return request.bisect ? STATUS_UNTESTABLE : STATUS_TROUBLE;

  g_autoptr(json_t) summary = summary_of(records);
  if (request.json) {
    json_dumpf(summary, stdout, JSON_INDENT(1));
    putchar('\n');
  } else {
    terminal_report(stdout, records, request.out);
  }
  return status_of(&request, summary);
}
