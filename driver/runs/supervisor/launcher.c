#include "runs/supervisor/launcher.h"

#include "runs/supervisor/children.h"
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

/* A batch job outlives sbatch, which prints "Submitted batch job N", or "N" with --parsable. */
static long batch_job(FILE *output) {
  static const char announcement[] = "Submitted batch job ";
  Path text;

  bool may_be_bare = strstr(plan.field[PLAN_LAUNCHER], "--parsable");
  long job = 0;
  while (!job && fgets(text, sizeof text, output))
    if (strncmp(text, announcement, strlen(announcement)) == 0)
      job = strtol(text + strlen(announcement), NULL, 10);
    else if (may_be_bare)
      job = strtol(text, NULL, 10);

  return job;
}

static void cancel_batch_job(long job) {
  char number[32];
  snprintf(number, sizeof number, "%ld", job);
  pid_t child = 0;
  if (job > 0 && posix_spawnp(&child, "scancel", NULL, NULL,
                              (char *[]){"scancel", "--quiet", number, NULL}, environ) == 0)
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

void launcher_supervise(void) {
  separate_mpi_session();
  pid_t launcher =
      children_start(plan.field[PLAN_LAUNCHER], plan.field[PLAN_ROOT], "/dev/null", false);
  /* Opened now: after a kill, the next analysis may clear the folder away before we are done. */
  Path path;
  FILE *output = fopen(path_join(path, task_folder, "stdout"), "re");
  require(output, "read", path);
  int status = 0;
  TaskEnd end = watch(launcher, &status);
  if (end != END_EXIT || status != 0)
    cancel_batch_job(batch_job(output));
  fclose(output);
  children_kill();
  space_require_free();
  task_report(end, end == END_SIGNAL ? WTERMSIG(status) : WEXITSTATUS(status), "");
}

void launcher_refuse_in_command(const char *program) {
  static const char *const launchers[] = {"srun",  "sbatch", "salloc", "qsub",   "bsub",
                                          "aprun", "jsrun",  "ssh",    "docker", "podman"};
  const char *name = basename(program);
  for (size_t index = 0; index < sizeof launchers / sizeof *launchers; index++)
    if (strcmp(name, launchers[index]) == 0)
      give_up(END_ERROR,
              "the command calls %s, whose processes would use your own program and files.\n"
              "Give what starts the processes as --launcher, and what each of them runs as --run",
              name);
}
