/* The supervisor of one run, whose folder holds its orders (see runs/protocol.h).
 *
 *   bmoa-run start FOLDER   called by the driver: puts the variants in place, then supervises the
 *                           launcher or, if there is none, the only task
 *   bmoa-run task FOLDER    called by the launcher for each rank
 *
 * However the command ended, the driver reads that from the report, not from the exit status. */
#include "runs/supervisor/children.h"
#include "runs/supervisor/launcher.h"
#include "runs/supervisor/leftovers.h"
#include "runs/supervisor/node.h"
#include "runs/supervisor/orders.h"
#include "runs/supervisor/peers.h"
#include "runs/supervisor/space.h"
#include "runs/supervisor/trace.h"
#include "runs/supervisor/view.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const double tick_seconds = 0.05;
static const double leftover_tick_seconds = 0.01;
/* What the other ranks get to finish in, once one has failed. */
static const double grace_seconds = 2;
/* A shell exits with this plus the signal that killed its command. */
enum { SHELL_SIGNAL_BASE = 128 };

/* They all get the orders' time: make finds them up to date, and the driver sees a rebuild. */
static void place_variants(void) {
  FILE *list = fdopen(task_create(TASK_VARIANTS), "w");
  require(list, "write to", task_folder);
  for (char **pair = orders.replacements; *pair; pair += 2) {
    Entry entry;
    view_replace(pair[1], pair[0], &entry);
    utimensat(AT_FDCWD, entry.real, (struct timespec[]){orders.written, orders.written}, 0);
    fprintf(list, "%s%c", entry.real, '\0');
  }
  require(fclose(list) == 0, "write to", task_folder);
}

static TaskReport report_of_status(int status) {
  int code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  /* Programs do not end this way by themselves; schedulers and the out-of-memory killer end them.
   */
  bool stopped =
      (WIFEXITED(status) ? code - SHELL_SIGNAL_BASE : code) == SIGKILL || trace_saw_cancellation();
  return (TaskReport){.end = stopped             ? END_STOPPED
                             : WIFEXITED(status) ? END_EXIT
                                                 : END_SIGNAL,
                      .code = code};
}

/* Why the task cannot go on, or END_EXIT if it can. */
static TaskEnd check_limits(void) {
  static double grace_end;
  double timeout = orders_number(ORDER_TIMEOUT);
  if (timeout > 0 && task_seconds() > timeout)
    return END_TIMEOUT;
  space_require_free();
  if (!orders_have_launcher() && space_limit_passed())
    return END_RUNAWAY;
  if (grace_end == 0 && task_failure_announced()) {
    grace_end = task_seconds() + grace_seconds;
    task_report((TaskReport){.end = END_FOLLOWER});
  }
  return grace_end > 0 && task_seconds() > grace_end ? END_FOLLOWER : END_EXIT;
}

static TaskReport watch_command(pid_t child) {
  for (;;) {
    int status = 0;
    Awaited awaited = children_await(child, tick_seconds, &status);
    if (awaited == AWAIT_ENDED)
      return report_of_status(status);
    TaskEnd end = awaited == AWAIT_TICK ? check_limits() : END_STOPPED;
    if (end != END_EXIT)
      return (TaskReport){.end = end};
  }
}

static TaskReport watch_leftovers(TaskReport of_command) {
  int status = 0;
  Awaited awaited = children_await(ALL_CHILDREN, 0, &status);
  if (awaited == AWAIT_TICK)
    leftovers_begin();
  bool are_daemons = false;
  while (awaited == AWAIT_TICK && !are_daemons) {
    TaskEnd end = check_limits();
    are_daemons = leftovers_are_daemons() || (end == END_TIMEOUT && leftovers_mostly_sleep());
    if (end != END_EXIT && !are_daemons)
      return (TaskReport){.end = end};
    awaited = children_await(ALL_CHILDREN, are_daemons ? 0 : leftover_tick_seconds, &status);
  }
  if (awaited == AWAIT_STOP_REQUEST || trace_saw_cancellation())
    return (TaskReport){.end = END_STOPPED};
  of_command.sleep = leftovers_sleep(are_daemons);
  return of_command;
}

static bool all_tasks_reported(void) {
  Path folder;
  DIR *tasks = opendir(path_join(folder, orders.folder, RUN_TASKS));
  require(tasks, "read", folder);
  bool reported = true;
  for (const struct dirent *item; reported && (item = readdir(tasks));) {
    Path task;
    Path report;
    path_join(report, path_join(task, folder, item->d_name), TASK_REPORT);
    reported = *item->d_name == '.' || access(report, F_OK) == 0;
  }
  closedir(tasks);
  return reported;
}

/* The other ranks answer with a report. One that does not was lost first, and may be the cause. */
static void await_other_reports(TaskReport own) {
  task_report(own);
  task_announce_failure();
  for (double limit = task_seconds() + grace_seconds;
       task_seconds() < limit && !all_tasks_reported();)
    usleep((useconds_t)(tick_seconds * 1e6));
}

static bool is_failed_rank(TaskReport report) {
  return orders_have_launcher() && (report.end != END_EXIT || report.code != 0);
}

static TaskReport supervise_task(void) {
  for (char **setting = orders.environment; *setting; setting++)
    putenv(*setting);
  if (orders_have_launcher())
    peers_prepare();
  places_confine();
  TaskReport report = watch_command(children_start(
      orders.field[ORDER_COMMAND], orders.field[ORDER_ROOT], orders.field[ORDER_STDIN], true));
  if (report.end == END_EXIT && !trace_began())
    give_up(END_ERROR, "cannot isolate the run: this system does not allow seccomp filters");
  if ((report.end == END_EXIT || report.end == END_SIGNAL) && !is_failed_rank(report))
    report = watch_leftovers(report);
  if (report.end == END_STOPPED && task_failure_announced())
    report.end = END_FOLLOWER; /* the launcher cleared up after the rank that failed */
  if (report.end != END_FOLLOWER && is_failed_rank(report))
    await_other_reports(report);
  return report;
}

/* However the supervisor ends. */
static void clear_up(void) {
  children_kill();
  node_abandon();
}

int main(int argc, char **argv) {
  if (argc != 3) {
    fputs("bmoa-run is started by bmoa\n", stderr);
    return EXIT_FAILURE;
  }
  bool is_first = strcmp(argv[1], "start") == 0;
  children_prepare(is_first);
  orders_read(argv[2]);
  if (is_first && getppid() != (pid_t)orders_number(ORDER_DRIVER))
    return EXIT_FAILURE; /* it died before we could ask to be told */
  atexit(clear_up);
  bool launches = is_first && orders_have_launcher();
  task_begin(orders.folder, launches ? RUN_LAUNCHER : NULL);
  node_join();
  places_open();
  if (is_first)
    place_variants();
  TaskReport report = launches ? launcher_supervise() : supervise_task();
  children_kill();
  node_leave();
  space_require_free();
  task_report(report);
  /* Or mpirun would blame the program for leaving early. */
  return report.end == END_STOPPED && !is_first ? EXIT_FAILURE : EXIT_SUCCESS;
}
