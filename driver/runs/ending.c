#include "runs/ending.h"

#include "support/files.h"

#include <signal.h>

enum { QUOTED_BYTES = 2000 };

GStrv run_tasks(const char *folder) {
  g_autofree char *parent = g_build_filename(folder, RUN_TASKS, NULL);
  GStrv tasks = folder_names(parent);
  for (char **task = tasks; *task; task++) {
    g_autofree char *name = *task;
    *task = g_build_filename(parent, name, NULL);
  }
  return tasks;
}

/* The end of a file that may be huge or missing. */
static void append_tail(GString *text, const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  gsize size = file ? g_mapped_file_get_length(file) : 0;
  gsize taken = MIN(size, QUOTED_BYTES);
  if (taken)
    g_string_append_len(text, g_mapped_file_get_contents(file) + size - taken, (gssize)taken);
}

/* A task that left no report was killed with its supervisor. */
static TaskReport read_report(const char *task) {
  g_autofree char *path = g_build_filename(task, TASK_REPORT, NULL);
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, NULL))
    return (TaskReport){.end = END_STOPPED};
  TaskReport ending;
  char *at = text;
  ending.end = (TaskEnd)g_ascii_strtoll(at, &at, 10);
  ending.code = (int)g_ascii_strtoll(at, &at, 10);
  ending.seconds = g_ascii_strtod(at, &at);
  ending.cpu_seconds = g_ascii_strtod(at, &at);
  ending.sleep.useful = g_ascii_strtod(at, &at);
  ending.sleep.in_vain = g_ascii_strtod(at, &at);
  ending.message = g_strdup(at + (*at == ' '));
  return ending;
}

static void merge(TaskReport *whole, TaskReport task) {
  double seconds = MAX(whole->seconds, task.seconds);
  double cpu_seconds = whole->cpu_seconds + task.cpu_seconds;
  Sleep sleep = {MAX(whole->sleep.useful, task.sleep.useful),
                 MAX(whole->sleep.in_vain, task.sleep.in_vain)};
  if (task.end > whole->end || (task.end == whole->end && !whole->code && !whole->message)) {
    g_free(whole->message);
    *whole = task;
    if (task.message && !*task.message)
      g_clear_pointer(&whole->message, g_free);
  } else {
    g_free(task.message);
  }
  whole->seconds = seconds;
  whole->cpu_seconds = cpu_seconds;
  whole->sleep = sleep;
}

static bool check_supervisor(const TaskReport *report, GError **error) {
  return report->end < END_ERROR ||
         fail_as(error, report->end == END_DISK_FULL ? ERROR_DISK_FULL : ERROR_OTHER, "%s",
                 report->message);
}

/* When a rank calls MPI_Abort, or leaves without MPI_Finalize, the launcher kills them all. Only
 * its notice tells that from a cancellation. */
static bool was_aborted(char *const *tasks, const char *messages) {
  g_autoptr(GString) text = g_string_new(messages);
  for (; *tasks; tasks++)
    append_tail(text, *tasks, "stderr");
  return strstr(text->str, "MPI_ABORT was invoked") || strstr(text->str, "called MPI_Abort(") ||
         strstr(text->str, "exiting improperly");
}

static bool heed_launcher(const char *folder, char *const *tasks, const char *launcher,
                          TaskReport *ending, GError **error) {
  g_autofree char *own = g_build_filename(folder, RUN_LAUNCHER, NULL);
  g_autoptr(GString) messages = g_string_new(NULL);
  append_tail(messages, own, "stdout");
  append_tail(messages, own, "stderr");
  append_tail(messages, own, "batch-output");
  TaskReport report = read_report(own);
  g_autofree char *message = report.message;
  if (!check_supervisor(&report, error))
    return false;
  if (ending->end > END_STOPPED)
    return true;
  if (report.end == END_RUNAWAY ||
      (ending->end == END_STOPPED && report.end == END_EXIT && was_aborted(tasks, messages->str))) {
    ending->end = report.end;
    ending->code = report.code;
    return true;
  }
  bool launcher_succeeded = report.end == END_EXIT && report.code == 0;
  bool a_task_failed = ending->end > END_EXIT || (ending->end == END_EXIT && ending->code != 0);
  if (ending->end != END_STOPPED && (a_task_failed || (launcher_succeeded && *tasks)))
    return true;
  return fail(error, "the job of `%s` %s%s%s", launcher,
              *tasks ? "was cancelled or lost" : "did not start", messages->len ? ":\n" : "",
              g_strchomp(messages->str));
}

bool ending_read(const char *folder, char *const *tasks, const char *launcher, TaskReport *ending,
                 GError **error) {
  *ending = (TaskReport){.end = END_FOLLOWER};
  for (char *const *task = tasks; *task; task++)
    merge(ending, read_report(*task));
  if (launcher && !heed_launcher(folder, tasks, launcher, ending, error))
    return false;
  if (!check_supervisor(ending, error))
    return false;
  if (ending->end == END_STOPPED || ending->end == END_FOLLOWER)
    return fail(error, "a run was killed from outside%s",
                ending->code % 128 == SIGKILL ? ", perhaps for lack of memory" : "");
  return true;
}

RunStatus ending_status(const TaskReport *ending) {
  return (RunStatus){.abandoned = ending->sleep.in_vain > 0,
                     .end = ending->end == END_EXIT     ? RUN_EXITED
                            : ending->end == END_SIGNAL ? RUN_SIGNALLED
                                                        : RUN_TIMED_OUT,
                     .code = ending->end < END_TIMEOUT ? ending->code : 0,
                     .flooded = ending->end == END_RUNAWAY,
                     .seconds = ending->seconds - ending->sleep.in_vain,
                     .cpu_seconds = ending->cpu_seconds};
}
