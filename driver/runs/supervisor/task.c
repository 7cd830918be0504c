#include "runs/supervisor/task.h"

#include "runs/supervisor/children.h"
#include "runs/supervisor/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

Plan plan;
Path task_folder;
static double start;

static char **read_strings(FILE *file) {
  char **strings = NULL;
  for (size_t count = 0;; count++) {
    char **longer = (char **)reallocarray((void *)strings, count + 1, sizeof *strings);
    require(longer, "read", RUN_PLAN);
    strings = longer;
    strings[count] = NULL;
    size_t size = 0;
    if (getdelim(&strings[count], &size, '\0', file) <= 1) {
      free(strings[count]);
      strings[count] = NULL;
      return strings;
    }
  }
}

void plan_read(const char *folder) {
  plan.folder = folder;
  Path path;
  FILE *file = fopen(path_join(path, folder, RUN_PLAN), "re");
  require(file, "read", path);
  for (int field = 0; field < PLAN_FIELD_COUNT; field++) {
    char *text = NULL;
    size_t size = 0;
    require(getdelim(&text, &size, '\0', file) > 0, "read", path);
    plan.field[field] = text;
  }
  plan.replacements = read_strings(file);
  plan.environment = read_strings(file);
  struct stat status = {0};
  fstat(fileno(file), &status);
  plan.written = status.st_mtim;
  fclose(file);
}

bool plan_has_launcher(void) {
  return *plan.field[PLAN_LAUNCHER];
}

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

void task_begin(const char *name) {
  start = task_seconds();
  Path folder;
  if (name) {
    require(mkdir(path_join(folder, plan.folder, name), 0777) == 0, "create", folder);
  } else {
    snprintf(folder, sizeof folder, "%s/" RUN_TASKS "/%09ld-XXXXXX", plan.folder, rank());
    require(mkdtemp(folder), "create", folder);
  }
  path_set(task_folder, folder);
}

int task_create(const char *name) {
  Path path;
  int file =
      open(path_join(path, task_folder, name), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  require(file >= 0, "create", path);
  return file;
}

static double seconds_of(struct timeval time) {
  return (double)time.tv_sec + ((double)time.tv_usec * 1e-6);
}

void task_report(TaskEnd end, int code, const char *message) {
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  Path draft;
  Path report;
  FILE *file = *task_folder ? fopen(path_join(draft, task_folder, "draft"), "we") : NULL;
  if (file) {
    fprintf(file, "%d %d %.6f %.6f %s", end, code, task_seconds(),
            seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime), message);
    if (fclose(file) == 0 && rename(draft, path_join(report, task_folder, TASK_REPORT)) == 0)
      return;
  }
  fprintf(stderr, "%s\n", *message ? message : strerror(errno));
  exit(EXIT_FAILURE);
}

void task_announce_failure(void) {
  Path path;
  mkdir(path_join(path, plan.folder, "failed"), 0777);
}

bool task_failure_announced(void) {
  Path path;
  return exists(path_join(path, plan.folder, "failed"));
}

void give_up(TaskEnd end, const char *format, ...) {
  char message[2 * PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  children_kill();
  task_report(end, 0, message);
  if (plan_has_launcher())
    task_announce_failure();
  exit(EXIT_SUCCESS);
}
