#include "runs/supervisor/launcher.h"

#include "runs/supervisor/children.h"
#include "runs/supervisor/orders.h"
#include "runs/supervisor/paths.h"
#include "runs/supervisor/space.h"

#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const double tick_seconds = 0.1;
/* sbatch asks for its job's state only every half minute. */
static const double seconds_to_notice_failure = 90;
static const double seconds_to_cancel = 5;

/* A batch job outlives sbatch, which prints "Submitted batch job N", or "N" with --parsable. For a
 * job on another cluster, " on cluster NAME" or ";NAME" follows: N may mean another job here. */
static void cancel_batch_job(FILE *output) {
  bool may_be_bare = strstr(orders.field[ORDER_LAUNCHER], "--parsable");
  char job[32];
  char cluster[256];
  int fields = 0;
  for (Path line; fields < 1 && fgets(line, sizeof line, output);) {
    fields = sscanf(line, "Submitted batch job %31[0-9] on cluster %255s", job, cluster);
    if (fields < 1 && may_be_bare)
      fields = sscanf(line, "%31[0-9];%255s", job, cluster);
  }
  char *here[] = {"scancel", "--quiet", job, NULL};
  char *there[] = {"scancel", "--quiet", "--clusters", cluster, job, NULL};
  pid_t child = 0;
  if (fields > 0 &&
      posix_spawnp(&child, "scancel", NULL, NULL, fields > 1 ? there : here, environ) == 0)
    waitpid(child, NULL, 0);
}

/* srun, salloc and mpirun give their jobs back when asked to terminate. */
static void cancel(pid_t launcher) {
  task_announce_failure();
  int status = 0;
  /* Time for an sbatch that has only just started to name its job. */
  if (task_seconds() > 1 || children_await(launcher, 1, &status) != AWAIT_ENDED) {
    kill(-launcher, SIGTERM);
    children_await(launcher, seconds_to_cancel, &status);
  }
}

static TaskEnd watch(pid_t launcher, int *status) {
  double all_well = 0;
  for (Awaited awaited;
       (awaited = children_await(launcher, tick_seconds, status)) != AWAIT_ENDED;) {
    if (!task_failure_announced())
      all_well = task_seconds();
    TaskEnd end = awaited == AWAIT_STOP_REQUEST ? END_STOPPED
                  : space_limit_passed()        ? END_RUNAWAY
                                                : END_FOLLOWER;
    if (end != END_FOLLOWER || task_seconds() > all_well + seconds_to_notice_failure) {
      cancel(launcher);
      return end;
    }
  }
  return WIFEXITED(*status) ? END_EXIT : END_SIGNAL;
}

/* Open MPI's jobs on a host share a folder, which one that ends can remove under one that starts.
 */
static void separate_mpi_session(void) {
  const char *temporary = getenv("TMPDIR");
  char *folder = NULL;
  if (!getenv("OMPI_MCA_orte_tmpdir_base") &&
      asprintf(&folder, "%s/ompi.bmoa.%08d", temporary && *temporary ? temporary : "/tmp",
               getpid()) > 0) {
    setenv("OMPI_MCA_orte_top_session_dir", folder, 0);
    free(folder);
  }
}

TaskReport launcher_supervise(void) {
  separate_mpi_session();
  pid_t launcher =
      children_start(orders.field[ORDER_LAUNCHER], orders.field[ORDER_ROOT], "/dev/null", false);
  /* Opened now: after a kill, the next analysis may clear the folder away before we are done. */
  Path path;
  FILE *output = fopen(path_join(path, task_folder, "stdout"), "re");
  require(output, "read", path);
  int status = 0;
  TaskEnd end = watch(launcher, &status);
  if (end != END_EXIT || status != 0)
    cancel_batch_job(output);
  fclose(output);
  return (TaskReport){.end = end,
                      .code = end == END_SIGNAL ? WTERMSIG(status) : WEXITSTATUS(status)};
}
