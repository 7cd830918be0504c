/* The file is written through shared mappings, so nothing is lost when the process is killed. No
 * descriptor stays open and malloc is never called: the program finds both as it would alone. */
#include "observe/log.h"

#include "abi/rank.h"
#include "observe/shadow_hooks.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SMALLEST_WINDOW = 16 << 10, LARGEST_WINDOW = 32 << 20, FAILURE_STATUS = 125 };

static struct {
  bool started, active;
  char directory[PATH_MAX], path[PATH_MAX + sizeof BMOA_VALUES_PREFIX "/XXXXXX"];
  BmoaValuesHeader identity; /* what a new file starts with */
  BmoaValuesHeader *header;  /* null in a forked child until it puts something out */
  char *window;              /* maps the file from window_start to window_end */
  size_t window_start, window_end;
  uint32_t order;
  unsigned forks, depth;
  pthread_mutex_t lock;
} file = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local bool inside;
static _Thread_local int saved_errno;

bool bmoa_enter(void) {
  if (!file.active || inside)
    return false;
  inside = true;
  saved_errno = errno;
  return true;
}

void bmoa_leave(void) {
  errno = saved_errno;
  inside = false;
}

void bmoa_leave_with_errno(void) {
  inside = false;
}

bool bmoa_log_exists(void) {
  return file.started;
}

_Noreturn void bmoa_log_fail(int reason) {
  struct stat status;
  if (file.header)
    file.header->failure = (uint32_t)reason;
  else if (stat(file.directory, &status) == 0)
    chmod(file.directory, status.st_mode | S_ISVTX);
  dprintf(STDERR_FILENO, "bmoa: cannot record outputs in %s: %s\n", file.directory,
          strerror(reason));
  _exit(FAILURE_STATUS);
}

/* Maps at least `size` bytes from `offset` on, and closes `descriptor`. The space is allocated
 * first, since a full disk would otherwise show as SIGBUS. */
static void map_window(int descriptor, size_t offset, size_t size) {
  if (descriptor < 0)
    bmoa_log_fail(errno);
  size_t spare = SMALLEST_WINDOW + (offset / 4 < LARGEST_WINDOW ? offset / 4 : LARGEST_WINDOW);
  size_t start = offset - offset % (size_t)getpagesize();
  size_t length = offset - start + size + spare;
  int problem = EINTR;
  while (problem == EINTR)
    problem = posix_fallocate(descriptor, (off_t)start, (off_t)length);
  if (problem)
    bmoa_log_fail(problem);
  file.window = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)start);
  if (file.window == MAP_FAILED)
    bmoa_log_fail(errno);
  close(descriptor);
  file.window_start = start;
  file.window_end = start + length;
}

static void create_file(void) {
  stpcpy(stpcpy(file.path, file.directory), "/" BMOA_VALUES_PREFIX "XXXXXX");
  map_window(mkostemp(file.path, O_CLOEXEC), 0, sizeof *file.header);
  file.header = (BmoaValuesHeader *)file.window;
  *file.header = file.identity;
  __atomic_store_n(&file.header->used, sizeof *file.header, __ATOMIC_RELEASE);
}

unsigned bmoa_thread_number(void) {
  static unsigned threads;
  static _Thread_local unsigned number;
  if (!number)
    number = __atomic_add_fetch(&threads, 1, __ATOMIC_RELAXED);
  return number;
}

unsigned bmoa_log_lock(void) {
  pthread_mutex_lock(&file.lock);
  if (!file.header)
    create_file();
  file.header->threaded = !__libc_single_threaded;
  return file.depth;
}

void bmoa_log_note_clock(void) {
  if (file.header && !file.header->reads_clock)
    file.header->reads_clock = true;
}

void bmoa_log_unlock(void) {
  pthread_mutex_unlock(&file.lock);
}

void *bmoa_log_reserve(BmoaRecordKind kind, size_t size) {
  size = (size + 7) & ~(size_t)7;
  size_t offset = file.header->used;
  if (offset + size > file.window_end)
    map_window(open(file.path, O_RDWR | O_CLOEXEC), offset, size);
  BmoaRecord *record = (BmoaRecord *)(file.window + (offset - file.window_start));
  *record = (BmoaRecord){kind, (uint32_t)size};
  return record;
}

void bmoa_log_commit(const BmoaRecord *record) {
  __atomic_store_n(&file.header->used, file.header->used + record->size, __ATOMIC_RELEASE);
}

uint32_t bmoa_log_take_order(size_t count) {
  if (count > BMOA_MAX_VALUES - file.order)
    bmoa_log_fail(EOVERFLOW);
  uint32_t first = file.order;
  file.order += (uint32_t)count;
  return first;
}

static void before_fork(void) {
  pthread_mutex_lock(&file.lock);
  file.forks++;
}

static void in_forked_child(void) {
  char *lineage = file.identity.lineage;
  size_t length = strlen(lineage);
  bool entered = bmoa_enter();
  (void)snprintf(lineage + length, sizeof file.identity.lineage - length, "%s%u", length ? "." : "",
                 file.forks);
  if (entered)
    bmoa_leave();
  file.header = NULL;
  file.order = file.forks = 0;
  file.depth++;
  pthread_mutex_unlock(&file.lock);
}

static void describe_process(BmoaValuesHeader *identity, char *const *argv) {
  struct timespec now;
  syscall(SYS_clock_gettime, CLOCK_REALTIME, &now); /* not the date that the program sees */
  *identity = (BmoaValuesHeader){.magic = BMOA_VALUES_MAGIC,
                                 .version = BMOA_VALUES_VERSION,
                                 .started = (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec,
                                 .rank = bmoa_find_rank(),
                                 .shadowed = bmoa_is_shadowed()};
  for (size_t i = 0; argv && argv[i]; i++) {
    size_t length = strlen(identity->command);
    (void)snprintf(identity->command + length, sizeof identity->command - length, i ? " %s" : "%s",
                   i ? argv[i] : basename(argv[i]));
  }
}

void bmoa_log_start(char *const *argv) {
  const char *directory = getenv(BMOA_ENV_OUTPUT_DIR);
  if (file.started)
    return;
  if (!directory || !*directory) {
    file.active = bmoa_is_shadowed();
    return;
  }
  file.started = true;
  int program_errno = errno;
  if (!realpath(directory, file.directory)) {
    int reason = errno;
    (void)snprintf(file.directory, sizeof file.directory, "%s", directory);
    bmoa_log_fail(reason);
  }
  describe_process(&file.identity, argv);
  create_file();
  pthread_atfork(before_fork, bmoa_log_unlock, in_forked_child);
  file.active = true;
  errno = program_errno;
}

/* fetestexcept would need libm. */
static bool has_rounded(void) {
#if defined __x86_64__ || defined __i386__
  enum { INEXACT = 0x20 };
  unsigned sse;
  unsigned short x87;
  __asm__ volatile("stmxcsr %0; fnstsw %1" : "=m"(sse), "=m"(x87));
  return (sse | x87) & INEXACT;
#elif defined __aarch64__
  enum { INEXACT = 0x10 };
  uint64_t status;
  __asm__ volatile("mrs %0, fpsr" : "=r"(status));
  return status & INEXACT;
#else
  return true;
#endif
}

__attribute__((destructor(101))) static void finish(void) {
  if (!file.header)
    return;
  file.header->threaded = !__libc_single_threaded;
  file.header->never_rounded = !has_rounded();
}

/* Ahead of the program's own constructors, which may print. */
__attribute__((constructor(101))) static void start(int argc, char **argv) {
  bmoa_log_start(argc > 0 ? argv : NULL);
}
