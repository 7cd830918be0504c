#include "support/progress.h"

#include <stdio.h>
#include <unistd.h>

enum { QUIET_SECONDS = 3 };

static GMutex mutex;
static GTimer *timer;
static char *step;
static bool step_shown, held;
static unsigned variants;
static double expected_end; /* on the timer */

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
  double elapsed = g_timer_elapsed(timer, NULL);
  g_autofree char *left = expected_end > elapsed + 1
                              ? g_strdup_printf(", about %.0f s left", expected_end - elapsed)
                              : g_strdup("");
  if (isatty(STDERR_FILENO))
    fprintf(stderr, "bmoa: %.36s (%u runs, %.0f s%s)", step, variants, elapsed, left);
  else if (!step_shown)
    fprintf(stderr, "bmoa: %s%s\n", step, left);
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

static G_GNUC_PRINTF(2, 0) void print_line(const char *prefix, const char *format,
                                           va_list arguments) {
  clear_status_line();
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  fprintf(stderr, "bmoa: %s%s\n", prefix, text);
  show_step();
}

void progress_finding(const char *format, ...) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&mutex);
  va_list arguments;
  va_start(arguments, format);
  if (!held && is_due())
    print_line("found ", format, arguments);
  va_end(arguments);
}

void progress_note(const char *format, ...) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&mutex);
  va_list arguments;
  va_start(arguments, format);
  if (!held && timer)
    print_line("", format, arguments);
  va_end(arguments);
}

void progress_expect(double seconds) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&mutex);
  expected_end = timer ? g_timer_elapsed(timer, NULL) + seconds : 0;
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
