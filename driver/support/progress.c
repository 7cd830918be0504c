#include "support/progress.h"

#include <stdio.h>
#include <unistd.h>

enum { QUIET_SECONDS = 3 };

static GMutex mutex;
static GTimer *timer;
static char *step;
static bool step_shown, held;
static unsigned variants;

static bool is_due(void) {
  return timer && g_timer_elapsed(timer, NULL) >= QUIET_SECONDS;
}

static void clear_status_line(void) {
  if (step_shown && isatty(STDERR_FILENO))
    fputs("\r\033[K", stderr);
}

/* A terminal gets one line that is rewritten; a log gets a line for each step. */
static void show_step(void) {
  if (!step || !is_due())
    return;
  clear_status_line();
  if (isatty(STDERR_FILENO))
    fprintf(stderr, "bmoa: %.50s (%u runs, %.0f s)", step, variants, g_timer_elapsed(timer, NULL));
  else if (!step_shown)
    fprintf(stderr, "bmoa: %s\n", step);
  step_shown = true;
}

void progress_start(void) {
  timer = g_timer_new();
}

void progress_step(const char *format, ...) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&mutex);
  if (held)
    return;
  clear_status_line();
  va_list arguments;
  va_start(arguments, format);
  g_free(step);
  step = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  step_shown = false;
  show_step();
}

void progress_hold(void) {
  held = true;
}

void progress_finding(const char *format, ...) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&mutex);
  if (held || !is_due())
    return;
  clear_status_line();
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *finding = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  fprintf(stderr, "bmoa: found %s\n", finding);
  show_step();
}

void progress_tick(void) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&mutex);
  variants++;
  show_step();
}

void progress_end(void) {
  clear_status_line();
  held = false;
  g_clear_pointer(&step, g_free);
  g_clear_pointer(&timer, g_timer_destroy);
}
