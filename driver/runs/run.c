#include "runs/run.h"

#include "runs/ending.h"
#include "runs/harvest.h"
#include "runs/plan.h"
#include "runs/reads.h"
#include "support/files.h"
#include "support/install.h"
#include "support/process.h"
#include "support/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define WORK_PREFIX "work-"
enum {
  DEFAULT_OUTPUT_MEBIBYTES = 2048,
  LEAST_OUTPUT_LIMIT = 16 << 20,
  HEADROOM_OVER_LARGEST_RUN = 16
};

struct Runner {
  RunSetup setup; /* paths are absolute and without links */
  char *supervisor;
  char *work; /* holds the working folders of this runner's runs */
  int work_lock;
  Reads *reads;
  guint64 output_limit;
  _Atomic guint64 largest_result; /* of the runs that came to an end */
  GMutex copy_mutex;              /* held to make `copy`, and by the run that uses it */
  _Atomic(Copy *) copy;           /* NULL while runs can be traced */
};

static char *real_path(const char *path, GError **error) {
  char *real = realpath(path, NULL);
  if (!real)
    fail(error, "cannot use %s: %s", path, g_strerror(errno));
  return real;
}

/* Locks `work`/lock, and returns its descriptor or -1. */
static int lock_work(const char *work, int flags) {
  g_autofree char *path = g_build_filename(work, "lock", NULL);
  int lock = open(path, O_RDWR | O_CLOEXEC | flags, 0666);
  if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0)
    return lock;
  close(lock);
  return -1;
}

static void remove_abandoned_work(const char *scratch) {
  g_autoptr(GDir) directory = g_dir_open(scratch, 0, NULL);
  for (const char *name; directory && (name = g_dir_read_name(directory));) {
    g_autofree char *work = g_build_filename(scratch, name, NULL);
    int lock = g_str_has_prefix(name, WORK_PREFIX) ? lock_work(work, 0) : -1;
    if (lock >= 0) {
      remove_run_tree(work, NULL);
      close(lock);
    }
  }
}

/* Every such name has one length, so that runs get environments of one size. */
static char *make_unique_folder(const char *parent, const char *prefix, GError **error) {
  g_autofree char *folder = g_strdup_printf("%s/%sXXXXXX", parent, prefix);
  if (g_mkdtemp(folder))
    return g_steal_pointer(&folder);
  fail(error, "cannot write to %s: %s", parent, g_strerror(errno));
  return NULL;
}

static bool make_work(Runner *runner, GError **error) {
  static GMutex mutex; /* a folder looks abandoned until it is locked */
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
  remove_abandoned_work(runner->setup.scratch);
  runner->work = make_unique_folder(runner->setup.scratch, WORK_PREFIX, error);
  if (runner->work)
    runner->work_lock = lock_work(runner->work, O_CREAT);
  return runner->work != NULL;
}

static bool switch_to_copy(Runner *runner, const char *reason, GError **error) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->copy_mutex);
  g_autofree char *folder = g_build_filename(runner->work, "copy", NULL);
  reads_expire(runner->reads);
  if (!runner->copy)
    runner->copy = copy_new(&runner->setup, folder, reason, error);
  return runner->copy != NULL;
}

static bool read_settings(Runner *runner, GError **error) {
  const char *limit = g_getenv("BMOA_OUTPUT_LIMIT");
  guint64 mebibytes = DEFAULT_OUTPUT_MEBIBYTES;
  if (limit && !g_ascii_string_to_unsigned(limit, 10, 1, G_MAXUINT32, &mebibytes, NULL))
    return fail(error, "BMOA_OUTPUT_LIMIT must be a number of MiB, not '%s'", limit);
  runner->output_limit = mebibytes << 20;
  const char *isolation = g_getenv("BMOA_ISOLATION");
  if (!isolation || g_ascii_strcasecmp(isolation, "trace") == 0)
    return true;
  if (g_ascii_strcasecmp(isolation, "copy") == 0)
    return switch_to_copy(runner, "BMOA_ISOLATION is copy", error);
  return fail(error, "BMOA_ISOLATION must be trace or copy, not '%s'", isolation);
}

Runner *runner_new(const RunSetup *setup, GError **error) {
  g_autoptr(Runner) runner = g_new0(Runner, 1);
  RunSetup *own = &runner->setup;
  runner->work_lock = -1;
  runner->supervisor = install_path("lib/bmoa/bmoa-run");
  own->command = g_strdup(setup->command);
  own->launcher = setup->launcher && *setup->launcher ? g_strdup(setup->launcher) : NULL;
  bool ready = make_directory(setup->scratch, error) &&
               (own->scratch = real_path(setup->scratch, error)) &&
               (own->root = real_path(setup->root, error)) &&
               (!setup->input || (own->input = real_path(setup->input, error))) &&
               make_work(runner, error) && (runner->reads = reads_open(own, error)) &&
               read_settings(runner, error);
  return ready ? g_steal_pointer(&runner) : NULL;
}

void runner_free(Runner *runner) {
  if (runner->copy)
    copy_free(runner->copy);
  g_clear_pointer(&runner->reads, reads_free);
  if (runner->work)
    remove_run_tree(runner->work, NULL);
  if (runner->work_lock >= 0)
    close(runner->work_lock);
  g_mutex_clear(&runner->copy_mutex);
  const RunSetup *own = &runner->setup;
  const char *texts[] = {own->command,  own->root,    own->scratch,      own->input,
                         own->launcher, runner->work, runner->supervisor};
  for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
    g_free((char *)texts[index]);
  g_free(runner);
}

char *runner_input_digest(Runner *runner) {
  return digest_of_texts((char *[]){(char *)reads_token(runner->reads), NULL});
}

/* One attempt at a request. */
typedef struct {
  Runner *runner;
  const RunRequest *request;
  const char *result;
  Copy *copy;
  char *folder;
  GStrv tasks;
  Ending ending;
} Run;

static bool note_inputs(const Run *run, struct timespec start, GError **error) {
  for (char **task = run->tasks; *task; task++) {
    g_autofree char *inputs = g_build_filename(*task, TASK_INPUTS, NULL);
    if (!reads_add(run->runner->reads, inputs, start, error))
      return false;
  }
  return true;
}

static bool take_files(const Run *run, GError **error) {
  const RunSetup *setup = &run->runner->setup;
  g_autofree char *plan = g_build_filename(run->folder, RUN_PLAN, NULL);
  g_autofree char *launcher = g_build_filename(run->folder, RUN_LAUNCHER, NULL);
  struct stat start = {0};
  stat(plan, &start);
  g_autoptr(GHashTable) variants =
      harvest_find_variants(setup->launcher ? launcher : run->tasks[0], start.st_mtim, error);
  if (!variants)
    return false;
  if (run->copy)
    return copy_take_files(run->copy, variants, run->result, error);
  return note_inputs(run, start.st_mtim, error) &&
         harvest_files(run->folder, setup->root, variants, run->result, error);
}

static bool store_result(const Run *run, GError **error) {
  if (!harvest_streams(run->folder, run->tasks, run->result, error) || !take_files(run, error))
    return false;
  if (run->ending.end < END_TIMEOUT) {
    guint64 size = harvest_size(run->result) + 1;
    run->runner->largest_result = MAX(run->runner->largest_result, size);
  } else if (!harvest_trim(run->result, error)) {
    return false;
  }
  RunStatus status = ending_status(&run->ending);
  return run_status_write(&status, run->result, error);
}

/* On a small disk, a run that writes far more than the others did is stopped while there is room.
 */
static guint64 output_limit(const Runner *runner) {
  guint64 largest = runner->largest_result;
  guint64 limit = runner->output_limit;
  struct statvfs disk;
  if (largest && statvfs(runner->work, &disk) == 0 && disk.f_blocks)
    limit = MIN(limit, MAX(disk.f_bavail * disk.f_frsize / 4, LEAST_OUTPUT_LIMIT));
  return MAX(limit, HEADROOM_OVER_LARGEST_RUN * largest);
}

static bool supervise(Run *run, GError **error) {
  Runner *runner = run->runner;
  RunPlan plan = {&runner->setup, run->request, runner->supervisor, run->copy,
                  output_limit(runner)};
  if ((run->copy && !copy_prepare(run->copy, run->request->replacements, error)) ||
      !run_plan_write(&plan, run->folder, error) ||
      !run_tool((char *[]){runner->supervisor, "start", run->folder, NULL}, NULL, NULL, NULL,
                error))
    return false;
  run->tasks = run_tasks(run->folder);
  return ending_read(run->folder, run->tasks, runner->setup.launcher, &run->ending, error) &&
         (run->ending.end == END_UNTRACEABLE || store_result(run, error));
}

static bool attempt(Run *run, GError **error) {
  g_autoptr(GMutexLocker) locker = run->copy ? g_mutex_locker_new(&run->runner->copy_mutex) : NULL;
  g_autofree char *folder = run->folder = make_unique_folder(run->runner->work, "", error);
  if (!folder)
    return false;
  bool done = supervise(run, error);
  g_strfreev(run->tasks);
  remove_run_tree(folder, NULL);
  if (!done && run->copy)
    copy_discard(run->copy);
  return done;
}

bool runner_run(Runner *runner, const RunRequest *request, const char *result, GError **error) {
  Run run = {.runner = runner, .request = request, .result = result, .copy = runner->copy};
  bool done = attempt(&run, error);
  g_autofree char *reason = run.ending.message;
  if (!done || run.ending.end != END_UNTRACEABLE)
    return done;
  return switch_to_copy(runner, reason, error) && runner_run(runner, request, result, error);
}

GStrv runner_files_read(Runner *runner) {
  return reads_files(runner->reads);
}
