#include "runs/run.h"

#include "runs/ending.h"
#include "runs/harvest.h"
#include "runs/limits.h"
#include "runs/orders.h"
#include "runs/reads.h"
#include "support/files.h"
#include "support/install.h"
#include "support/tree.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORK_PREFIX "work-"

struct Runner {
  RunSetup setup; /* paths are absolute and without links */
  char *supervisor;
  char *work; /* holds the working folders of this runner's runs */
  int work_lock;
  Reads *reads;
  Limits limits;
  GPtrArray *pipes;   /* the user's named pipes that runs write to */
  GRWLock pipes_lock; /* held alone by a run that may use them, since data must not mix there */
};

static char *real_path(const char *path, GError **error) {
  char *real = realpath(path, NULL);
  if (!real)
    fail_with_errno(error, "cannot use %s", path);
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
  fail_with_errno(error, "cannot write to %s", parent);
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

Runner *runner_new(const RunSetup *setup, GError **error) {
  g_autoptr(Runner) runner = g_new0(Runner, 1);
  RunSetup *own = &runner->setup;
  runner->work_lock = -1;
  runner->pipes = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  runner->supervisor = install_path("lib/bmoa/bmoa-run");
  own->command = g_strdup(setup->command);
  own->launcher = setup->launcher && *setup->launcher ? g_strdup(setup->launcher) : NULL;
  bool ready = make_directory(setup->scratch, error) &&
               (own->scratch = real_path(setup->scratch, error)) &&
               (own->root = real_path(setup->root, error)) &&
               (!setup->input || (own->input = real_path(setup->input, error))) &&
               make_work(runner, error) && (runner->reads = reads_open(own, error)) &&
               limits_init(&runner->limits, error);
  return ready ? g_steal_pointer(&runner) : NULL;
}

Runner *runner_with(const Runner *model, const char *part, const char *other, GError **error) {
  RunSetup setup = model->setup;
  g_autoptr(GString) command = g_string_new(setup.command);
  g_string_replace(command, part, other, 1);
  setup.command = command->str;
  return runner_new(&setup, error);
}

void runner_free(Runner *runner) {
  g_clear_pointer(&runner->reads, reads_free);
  if (runner->work)
    remove_run_tree(runner->work, NULL);
  if (runner->work_lock >= 0)
    close(runner->work_lock);
  limits_clear(&runner->limits);
  g_rw_lock_clear(&runner->pipes_lock);
  g_ptr_array_unref(runner->pipes);
  const RunSetup *own = &runner->setup;
  const char *texts[] = {own->command,  own->root,    own->scratch,      own->input,
                         own->launcher, runner->work, runner->supervisor};
  for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
    g_free((char *)texts[index]);
  g_free(runner);
}

const char *runner_command(const Runner *runner) {
  return runner->setup.command;
}

char *runner_input_digest(Runner *runner) {
  return digest_of_texts((char *[]){(char *)reads_token(runner->reads), NULL});
}

/* One start of the supervisor. */
typedef struct {
  Runner *runner;
  const RunRequest *request;
  const char *result;
  char *folder;
  GStrv tasks;
  TaskReport ending;
} Attempt;

static bool note_inputs(const Attempt *attempt, struct timespec start, GError **error) {
  for (char **task = attempt->tasks; *task; task++) {
    g_autofree char *inputs = g_build_filename(*task, TASK_INPUTS, NULL);
    if (!reads_add(attempt->runner->reads, inputs, start, error))
      return false;
  }
  return true;
}

static bool take_files(const Attempt *attempt, GError **error) {
  const RunSetup *setup = &attempt->runner->setup;
  g_autofree char *orders = g_build_filename(attempt->folder, RUN_ORDERS, NULL);
  g_autofree char *launcher = g_build_filename(attempt->folder, RUN_LAUNCHER, NULL);
  struct stat start = {0};
  stat(orders, &start);
  g_autoptr(GHashTable) variants =
      harvest_find_variants(setup->launcher ? launcher : attempt->tasks[0], start.st_mtim, error);
  return variants && note_inputs(attempt, start.st_mtim, error) &&
         harvest_files(attempt->folder, attempt->tasks, setup, variants, attempt->result, error);
}

static bool store_result(const Attempt *attempt, GError **error) {
  if (!harvest_streams(attempt->folder, attempt->tasks, attempt->result, error) ||
      !take_files(attempt, error))
    return false;
  RunStatus status = ending_status(&attempt->ending);
  if (status.end != RUN_TIMED_OUT)
    limits_learn(&attempt->runner->limits, harvest_size(attempt->result), attempt->ending.sleep);
  if (!(status.end == RUN_TIMED_OUT ? harvest_trim : harvest_containers)(attempt->result, error))
    return false;
  return run_status_write(&status, attempt->result, error);
}

/* The supervisor closes descriptors and watches us by itself. That spares a fork of the driver. */
static bool start_supervisor(const Attempt *attempt, GError **error) {
  g_autofree char *message = NULL;
  int status = 0;
  if (!g_spawn_sync(NULL, (char *[]){attempt->runner->supervisor, "start", attempt->folder, NULL},
                    NULL, G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                    NULL, &message, &status, error))
    return false;
  if (WIFSIGNALED(status))
    return fail(error, "the supervisor of a run was killed: %s", g_strsignal(WTERMSIG(status)));
  return status == 0 ||
         fail_as(error, WEXITSTATUS(status) == EXIT_DISK_FULL ? ERROR_DISK_FULL : ERROR_OTHER, "%s",
                 g_strchomp(message));
}

static bool supervise(Attempt *attempt, GError **error) {
  Runner *runner = attempt->runner;
  RunOrders orders = {.setup = &runner->setup,
                      .request = attempt->request,
                      .supervisor = runner->supervisor,
                      .pipes = (char **)runner->pipes->pdata,
                      .patience = limits_patience(&runner->limits),
                      .output_limit = limits_output_bytes(&runner->limits, runner->work)};
  if (!run_orders_write(&orders, attempt->folder, error) || !start_supervisor(attempt, error))
    return false;
  attempt->tasks = run_tasks(attempt->folder);
  return ending_read(attempt->folder, attempt->tasks, runner->setup.launcher, &attempt->ending,
                     error) &&
         (attempt->ending.end == END_NEEDS_PIPE || store_result(attempt, error));
}

/* Returns the user's pipe that the run needs first in `pipe`, or leaves that NULL. */
static bool try_once(Attempt attempt, char **pipe, GError **error) {
  g_autofree char *folder = attempt.folder = make_unique_folder(attempt.runner->work, "", error);
  if (!folder)
    return false;
  bool done = supervise(&attempt, error);
  if (done && attempt.ending.end == END_NEEDS_PIPE)
    *pipe = g_steal_pointer(&attempt.ending.message);
  g_free(attempt.ending.message);
  g_strfreev(attempt.tasks);
  remove_run_tree(folder, NULL);
  return done;
}

bool runner_run(Runner *runner, const RunRequest *request, const char *result, GError **error) {
  Attempt attempt = {.runner = runner, .request = request, .result = result};
  char *pipe = NULL;
  g_rw_lock_reader_lock(&runner->pipes_lock);
  bool uses_pipes = runner->pipes->len > 0;
  bool done = uses_pipes || try_once(attempt, &pipe, error);
  g_rw_lock_reader_unlock(&runner->pipes_lock);
  while (pipe || uses_pipes) {
    g_autoptr(GRWLockWriterLocker) alone = g_rw_lock_writer_locker_new(&runner->pipes_lock);
    if (pipe)
      g_ptr_array_add(runner->pipes, g_steal_pointer(&pipe));
    uses_pipes = false;
    done = try_once(attempt, &pipe, error);
  }
  return done;
}

GStrv runner_files_read(Runner *runner) {
  return reads_files(runner->reads);
}
