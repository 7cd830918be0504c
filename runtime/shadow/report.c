#include "shadow/report.h"

#include "shadow/checks.h"

#include "observe/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma weak bmoa_enter
#pragma weak bmoa_leave

/* A site with texts of its own, since its library may be unloaded before the report is written. */
typedef struct Record {
  struct Record *next;
  char *operation, *function, *file;
  unsigned long line;
  _Atomic unsigned long count;
} Record;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static Record *unhandled, **unhandled_end = &unhandled;
static Record *_Atomic diverged;
static _Atomic unsigned all_spoiled, notes;

void bmoa_lock(void) {
  pthread_mutex_lock(&lock);
}
void bmoa_unlock(void) {
  pthread_mutex_unlock(&lock);
}

void report_spoil_all(unsigned flags) {
  if (flags & ~all_spoiled)
    all_spoiled |= flags;
}

unsigned report_all_spoiled(void) {
  return all_spoiled;
}

/* In a static link, observation wraps the runtime's output calls like the program's. */
static bool pause_observation(void) {
  return bmoa_enter && bmoa_enter();
}

void report_fatal(const char *format, ...) {
  pause_observation();
  va_list arguments;
  va_start(arguments, format);
  dprintf(STDERR_FILENO, "bmoa: ");
  vdprintf(STDERR_FILENO, format, arguments);
  dprintf(STDERR_FILENO, "\n");
  va_end(arguments);
  _exit(2);
}

static void write_records(int file) {
  if (notes)
    dprintf(file, "notes\t%u\n", notes);
  if (diverged)
    dprintf(file, "diverged\t%s\t%s\t%lu\n", diverged->function, diverged->file, diverged->line);
  for (const Record *record = unhandled; record; record = record->next)
    if (record->count)
      dprintf(file, "unhandled\t%lu\t%s\t%s\t%lu\n", record->count, record->operation, record->file,
              record->line);
}

static int open_report(const char *folder, const char *prefix, int mode) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s%d", folder, prefix, getpid());
  return open(path, O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0600);
}

/* Runs whenever there is a new line to tell, since the process may be killed, and again at exit
 * for the final counts. */
__attribute__((destructor(101))) static void write_report(void) {
  const char *folder = getenv(BMOA_ENV_OUTPUT_DIR);
  if (!folder || (!diverged && !unhandled && !notes))
    return;
  int saved_errno = errno;
  bool paused = pause_observation();
  bmoa_lock();
  int file = open_report(folder, BMOA_SHADOW_REPORT_PREFIX, O_TRUNC);
  if (file >= 0) {
    write_records(file);
    close(file);
  }
  bmoa_unlock();
  if (paused)
    bmoa_leave();
  errno = saved_errno;
}

void report_append(const char *prefix, const char *format, ...) {
  const char *folder = getenv(BMOA_ENV_OUTPUT_DIR);
  if (!folder)
    return;
  int saved_errno = errno;
  bool paused = pause_observation();
  bmoa_lock();
  int file = open_report(folder, prefix, O_APPEND);
  if (file >= 0) {
    va_list arguments;
    va_start(arguments, format);
    vdprintf(file, format, arguments);
    va_end(arguments);
    close(file);
  }
  bmoa_unlock();
  if (paused)
    bmoa_leave();
  errno = saved_errno;
}

static char *field_of(const char *text) {
  char *field = strdup(text);
  if (!field)
    report_fatal("out of memory");
  for (char *separator = field; (separator = strpbrk(separator, "\t\n"));)
    *separator = ' ';
  return field;
}

static Record *record_of(const BmoaSite *site) {
  Record *record = malloc(sizeof *record);
  if (!record)
    report_fatal("out of memory");
  *record = (Record){.operation = field_of(site->operation),
                     .function = field_of(site->function),
                     .file = field_of(site->file),
                     .line = site->line};
  return record;
}

void bmoa_note(unsigned flags) {
  if (flags & BMOA_HAS_X87)
    checks_direct_x87();
  if (flags & ~notes) {
    notes |= flags;
    write_report();
  }
}

void bmoa_diverged(BmoaSite *site) {
  if (diverged)
    return;
  bmoa_lock();
  if (!diverged) {
    diverged = record_of(site);
    write_report();
  }
  bmoa_unlock();
}

void bmoa_unhandled(BmoaSite *site, int reaches_anything) {
  if (reaches_anything)
    report_spoil_all(BMOA_SPOILED_BY_UNHANDLED);
  bmoa_lock();
  if (!site->record) {
    Record *record = site->record = record_of(site);
    *unhandled_end = record;
    unhandled_end = &record->next;
  }
  if (((Record *)site->record)->count++ == 0)
    write_report();
  bmoa_unlock();
}

/* A child counts for itself, but inherits the doubts. */
static void start_child(void) {
  lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  for (Record *record = unhandled; record; record = record->next)
    record->count = 0;
}

__attribute__((constructor(101))) static void watch_forks(void) {
  pthread_atfork(bmoa_lock, bmoa_unlock, start_child);
}
