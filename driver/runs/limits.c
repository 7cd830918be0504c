#include "runs/limits.h"

#include "support/progress.h"

#include <sys/statvfs.h>

enum {
  DEFAULT_OUTPUT_MEBIBYTES = 2048,
  LEAST_OUTPUT_LIMIT = 16 << 20,
  HEADROOM_OVER_LARGEST_RUN = 16
};
static const double most_patience = 10;
static const double least_patience = 0.1;

bool limits_init(Limits *limits, GError **error) {
  const char *limit = g_getenv("BMOA_OUTPUT_LIMIT");
  guint64 mebibytes = DEFAULT_OUTPUT_MEBIBYTES;
  if (limit && !g_ascii_string_to_unsigned(limit, 10, 1, G_MAXUINT32, &mebibytes, NULL))
    return fail(error, "BMOA_OUTPUT_LIMIT must be a number of MiB, not '%s'", limit);
  limits->output_bytes = mebibytes << 20;
  return true;
}

void limits_clear(Limits *limits) {
  g_mutex_clear(&limits->mutex);
}

void limits_learn(Limits *limits, guint64 result_bytes, Sleep sleep) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&limits->mutex);
  limits->largest_result = MAX(limits->largest_result, result_bytes + 1);
  limits->longest_useful_sleep = MAX(limits->longest_useful_sleep, sleep.useful);
  if (sleep.in_vain > 0 && !limits->met_daemon)
    progress_finding(
        "a process that outlives the command and only sleeps; it is ended as a daemon");
  limits->met_daemon |= sleep.in_vain > 0;
}

/* On a small disk, a run that writes far more than the others did is stopped while there is room.
 */
guint64 limits_output_bytes(Limits *limits, const char *folder) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&limits->mutex);
  guint64 limit = limits->output_bytes;
  struct statvfs disk;
  if (limits->largest_result && statvfs(folder, &disk) == 0 && disk.f_blocks)
    limit = MIN(limit, MAX(disk.f_bavail * disk.f_frsize / 4, LEAST_OUTPUT_LIMIT));
  return MAX(limit, HEADROOM_OVER_LARGEST_RUN * limits->largest_result);
}

/* Only waiting tells a daemon from a slow writer. Once one run has waited in vain, the others wait
 * twice as long as was ever of use. */
double limits_patience(Limits *limits) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&limits->mutex);
  double enough = least_patience + (2 * limits->longest_useful_sleep);
  return limits->met_daemon ? MIN(enough, most_patience) : most_patience;
}
