#include "repeats/clock_runs.h"

#include "abi/abi.h"
#include "support/install.h"

#include <sys/utsname.h>

/* Waits that the clock's library does not know of take longer after a jump. */
static const double jumping_slack_seconds = 3, jumping_slack_factor = 4;

static char *preload_setting(GError **error) {
  struct utsname system;
  uname(&system);
  g_autofree char *library = install_runtime(system.machine, "libbmoa-clock.so", error);
  const char *others = g_getenv("LD_PRELOAD");
  return library ? g_strconcat(others ? others : "", others ? ":" : "", library, NULL) : NULL;
}

static Trial *run_with(const Trial *first, TrialRequest request, const char *clock,
                       const char *preload, GError **error) {
  g_auto(GStrv) environment =
      g_environ_setenv(g_strdupv(first->environment), BMOA_ENV_CLOCK, clock, TRUE);
  /* Each reading then costs a trap, so this waits for the repeats that settle a doubt. */
  if (request.repeat > 1)
    environment = g_environ_setenv(environment, BMOA_ENV_SLOW_CYCLES, "1", TRUE);
  if (preload)
    environment = g_environ_setenv(environment, "LD_PRELOAD", preload, TRUE);
  request.environment = environment;
  return trial_repeat(first, &request, error);
}

/* The loader names a library that it cannot load, as into a program for another processor. */
static bool mentions_library(const Trial *trial) {
  g_autofree char *path = g_build_filename(trial->folder, "stderr", NULL);
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  gsize size = file ? g_mapped_file_get_length(file) : 0;
  return size && memmem(g_mapped_file_get_contents(file), size, "libbmoa-clock.so",
                        strlen("libbmoa-clock.so"));
}

/* Some tools take no preloaded library, or no other clock. The program itself still can. */
static Trial *run_with_clock(const Trial *first, TrialRequest request, const char *clock,
                             GError **error) {
  g_autofree char *preload = preload_setting(error);
  g_autoptr(Trial) trial = preload ? run_with(first, request, clock, preload, error) : NULL;
  if (!trial || (run_status_equal(&trial->status, &first->status) && !mentions_library(trial)))
    return g_steal_pointer(&trial);
  return run_with(first, request, clock, NULL, error);
}

Trial *repeat_with_any_clock(const Trial *first, unsigned repeat, GError **error) {
  TrialRequest request = {.repeat = repeat, .environment = first->environment};
  if (repeat % 2) {
    g_autoptr(Trial) slow = run_with_clock(first, request, BMOA_CLOCK_SLOW, error);
    if (!slow || run_status_equal(&slow->status, &first->status))
      return g_steal_pointer(&slow);
  }
  return trial_repeat(first, &request, error);
}

bool repeat_reads_no_clock(const Trial *repeat) {
  g_autofree char *path = g_build_filename(repeat->folder, "values", BMOA_CLOCK_READ_FILE, NULL);
  return g_environ_getenv(repeat->environment, BMOA_ENV_CLOCK) &&
         !g_file_test(path, G_FILE_TEST_EXISTS);
}

Trial *repeat_with_jumping_clock(const Trial *first, GError **error) {
  TrialRequest request = {.patient = true,
                          .timeout =
                              jumping_slack_seconds + jumping_slack_factor * first->status.seconds};
  return run_with_clock(first, request, BMOA_CLOCK_JUMPING, error);
}
