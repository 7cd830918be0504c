#include "runs/status.h"

#include "support/files.h"
#include "support/tree.h"

/* A shell adds SHELL_SIGNAL to the number of a signal that ended its command. */
enum { SHELL_SIGNAL = 128, MAX_SIGNAL = 64 };

static const char *const end_names[] = {
    [RUN_EXITED] = "exit", [RUN_SIGNALLED] = "signal", [RUN_TIMED_OUT] = "timeout"};

static char *status_path(const char *folder) {
  return g_build_filename(folder, "status.json", NULL);
}

bool run_status_write(const RunStatus *status, const char *folder, GError **error) {
  g_autoptr(json_t) json = json_pack(
      "{ss si sf sf ss* so*}", "end", end_names[status->end], "code", status->code, "seconds",
      status->seconds, "cpu_seconds", status->cpu_seconds, "limit",
      status->flooded ? "output" : NULL, "abandoned", status->abandoned ? json_true() : NULL);
  g_autofree char *path = status_path(folder);
  g_autofree char *text = json_dumps(json, JSON_COMPACT);
  return write_draft(path, text, -1, 0666, error);
}

bool run_status_read(const char *folder, RunStatus *status, GError **error) {
  g_autofree char *path = status_path(folder);
  g_autoptr(json_t) json = read_json(path, error);
  if (!json)
    return false;
  for (RunEnd end = RUN_EXITED; end <= RUN_TIMED_OUT; end++)
    if (g_strcmp0(json_get_text(json, "end"), end_names[end]) == 0) {
      *status = (RunStatus){.end = end,
                            .code = json_get_int(json, "code"),
                            .flooded = json_get_text(json, "limit") != NULL,
                            .abandoned = json_is_true(json_object_get(json, "abandoned")),
                            .seconds = json_number_value(json_object_get(json, "seconds")),
                            .cpu_seconds = json_number_value(json_object_get(json, "cpu_seconds"))};
      return true;
    }
  return fail(error, "%s does not say how the run ended", path);
}

int run_status_signal(const RunStatus *status) {
  if (status->end == RUN_SIGNALLED)
    return status->code;
  bool passed_on = status->code > SHELL_SIGNAL && status->code <= SHELL_SIGNAL + MAX_SIGNAL;
  return passed_on ? status->code - SHELL_SIGNAL : 0;
}

bool run_status_equal(const RunStatus *a, const RunStatus *b) {
  return a->end == b->end && (a->end == RUN_TIMED_OUT || a->code == b->code);
}

char *run_status_text(const RunStatus *status) {
  const char *end = end_names[status->end];
  return status->end == RUN_TIMED_OUT ? g_strdup(end) : g_strdup_printf("%s %d", end, status->code);
}
