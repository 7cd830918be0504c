/* The supervisor of one run, whose folder holds a plan (see runs/protocol.h).
 *
 *   bmoa-run start FOLDER   called by the driver: puts the variants in place, then supervises the
 *                           launcher or, if there is none, the only task
 *   bmoa-run task FOLDER    called by the launcher for each rank
 *
 * However the command ended, the driver reads that from the report, not from the exit status. */
#include "runs/supervisor/children.h"
#include "runs/supervisor/environment.h"
#include "runs/supervisor/launcher.h"
#include "runs/supervisor/paths.h"
#include "runs/supervisor/space.h"
#include "runs/supervisor/trace.h"
#include "runs/supervisor/view.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const double tick_seconds = 0.05;
/* What the other ranks get to finish in, once one has failed. */
static const double grace_seconds = 2;
/* A shell exits with this plus the signal that killed its command. */
enum { SHELL_SIGNAL_BASE = 128 };

static bool is_traced(void) {
  return !*plan.field[PLAN_COPY];
}

/* They all get the plan's time: make finds them up to date, and the driver sees a rebuild. */
static void place_variants(void) {
  FILE *list = fdopen(task_create(TASK_VARIANTS), "w");
  require(list, "write to", task_folder);
  for (char **pair = plan.replacements; *pair; pair += 2) {
    Entry entry;
    if (is_traced()) {
      view_replace(pair[1], pair[0], &entry);
    } else {
      make_parents(path_set(entry.real, pair[1]));
      unlink(entry.real);
      copy_file(pair[0], entry.real, false);
    }
    utimensat(AT_FDCWD, entry.real, (struct timespec[]){plan.written, plan.written}, 0);
    fprintf(list, "%s%c", entry.real, '\0');
  }
  require(fclose(list) == 0, "write to", task_folder);
}

static TaskEnd end_by_status(int status, int *code) {
  *code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  /* Programs do not end this way by themselves; schedulers and the out-of-memory killer end them.
   */
  int signal = WIFEXITED(status) ? *code - SHELL_SIGNAL_BASE : *code;
  if (signal == SIGKILL || trace_saw_cancellation() || (!is_traced() && signal == SIGTERM))
    return END_STOPPED;
  return WIFEXITED(status) ? END_EXIT : END_SIGNAL;
}

static TaskEnd watch(pid_t child, int *code) {
  double timeout = strtod(plan.field[PLAN_TIMEOUT], NULL);
  double grace_end = 0;
  for (;;) {
    int status = 0;
    Awaited awaited = children_await(child, tick_seconds, &status);
    if (awaited != AWAIT_TICK)
      return awaited == AWAIT_ENDED ? end_by_status(status, code) : END_STOPPED;
    if (timeout > 0 && task_seconds() > timeout)
      return END_TIMEOUT;
    space_require_free();
    if (!plan_has_launcher() && space_limit_passed())
      return END_RUNAWAY;
    if (grace_end == 0 && task_failure_announced()) {
      grace_end = task_seconds() + grace_seconds;
      task_report(END_FOLLOWER, 0, "");
    }
    if (grace_end > 0 && task_seconds() > grace_end)
      return END_FOLLOWER;
  }
}

static void refuse_launcher_as_first_word(void) {
  const char *command = plan.field[PLAN_COMMAND];
  Path word;
  if (sscanf(command, "exec %255s", word) == 1 || sscanf(command, "%255s", word) == 1)
    launcher_refuse_in_command(word);
}

static bool all_tasks_reported(void) {
  Path folder;
  DIR *tasks = opendir(path_join(folder, plan.folder, RUN_TASKS));
  require(tasks, "read", folder);
  bool reported = true;
  for (const struct dirent *item; reported && (item = readdir(tasks));) {
    Path task;
    Path report;
    path_join(report, path_join(task, folder, item->d_name), TASK_REPORT);
    reported = *item->d_name == '.' || exists(report);
  }
  closedir(tasks);
  return reported;
}

/* The other ranks answer with a report. One that does not was lost first, and may be the cause. */
static void call_the_roll(TaskEnd end, int code) {
  task_report(end, code, "");
  task_announce_failure();
  for (double limit = task_seconds() + grace_seconds;
       task_seconds() < limit && !all_tasks_reported();)
    usleep((useconds_t)(tick_seconds * 1e6));
}

static TaskEnd supervise_task(void) {
  if (!is_traced())
    refuse_launcher_as_first_word();
  environment_prepare();
  pid_t child =
      children_start(plan.field[PLAN_COMMAND], plan.field[is_traced() ? PLAN_ROOT : PLAN_COPY],
                     plan.field[PLAN_STDIN], is_traced());
  int code = 0;
  TaskEnd end = watch(child, &code);
  if (end == END_STOPPED && task_failure_announced())
    end = END_FOLLOWER; /* the launcher cleared up after the rank that failed */
  if (end == END_EXIT && is_traced() && !trace_began())
    give_up(END_UNTRACEABLE, "seccomp filters are not allowed here");
  if (plan_has_launcher() && end != END_FOLLOWER && (end != END_EXIT || code != 0))
    call_the_roll(end, code);
  children_kill();
  space_require_free();
  task_report(end, code, "");
  return end;
}

int main(int argc, char **argv) {
  if (argc != 3) {
    fputs("bmoa-run is started by bmoa\n", stderr);
    return EXIT_FAILURE;
  }
  bool is_first = strcmp(argv[1], "start") == 0;
  children_prepare(is_first);
  plan_read(argv[2]);
  bool launches = is_first && plan_has_launcher();
  task_begin(launches ? RUN_LAUNCHER : NULL);
  view_open();
  if (is_first)
    place_variants();
  if (launches)
    launcher_supervise();
  else if (supervise_task() == END_STOPPED && !is_first)
    return EXIT_FAILURE; /* or mpirun would blame the program for leaving early */
  return EXIT_SUCCESS;
}
