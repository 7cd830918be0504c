#include "runs/supervisor/report.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

Path task_folder;
static Path failure_marker;
static int folder = -1;
static double start;

static long rank(void) {
  static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                      "SLURM_PROCID"};
  for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
    const char *value = getenv(names[index]);
    if (value)
      return strtol(value, NULL, 10);
  }
  return 0;
}

double task_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + ((double)now.tv_nsec * 1e-9) - start;
}

void task_begin(const char *run_folder, const char *name) {
  start = task_seconds();
  snprintf(failure_marker, sizeof failure_marker, "%s/failed", run_folder);
  if (name) {
    snprintf(task_folder, sizeof task_folder, "%s/%s", run_folder, name);
    require(mkdir(task_folder, 0777) == 0, "create", task_folder);
  } else {
    snprintf(task_folder, sizeof task_folder, "%s/" RUN_TASKS "/%09ld-XXXXXX", run_folder, rank());
    require(mkdtemp(task_folder), "create", task_folder);
  }
  folder = open(task_folder, O_PATH | O_CLOEXEC);
  require(folder >= 0, "open", task_folder);
}

int task_create(const char *name) {
  int file = openat(folder, name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  require(file >= 0, "write to", task_folder);
  return file;
}

static double seconds_of(struct timeval time) {
  return (double)time.tv_sec + ((double)time.tv_usec * 1e-6);
}

void task_report(TaskReport report) {
  int status = report.end == END_DISK_FULL ? EXIT_DISK_FULL : EXIT_FAILURE;
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  int file = openat(folder, "draft", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file >= 0 &&
      dprintf(file, "%d %d %.6f %.6f %.6f %.6f %s", report.end, report.code, task_seconds(),
              seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime), report.sleep.useful,
              report.sleep.in_vain, report.message ? report.message : "") > 0 &&
      close(file) == 0 && renameat(folder, "draft", folder, TASK_REPORT) == 0)
    return;
  if (is_disk_full())
    status = EXIT_DISK_FULL;
  if (report.message)
    fprintf(stderr, "%s\n", report.message);
  else
    fprintf(stderr, "cannot write to %s: %s\n", task_folder, strerror(errno));
  exit(status);
}

void task_announce_failure(void) {
  mkdir(failure_marker, 0777);
}

bool task_failure_announced(void) {
  return access(failure_marker, F_OK) == 0;
}

void give_up(TaskEnd end, const char *format, ...) {
  char message[2 * PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  task_report((TaskReport){.end = end, .message = message});
  task_announce_failure();
  exit(EXIT_SUCCESS);
}
