#include "runs/supervisor/leftovers.h"

#include "runs/supervisor/orders.h"
#include "runs/supervisor/paths.h"
#include "runs/supervisor/trace.h"

#include <ftw.h>
#include <stdint.h>
#include <unistd.h>

static double start, last_look;
static double slept;
static double slept_until_exit; /* of the latest that was not replaced by another process */
static size_t fewest = SIZE_MAX;
static struct timespec start_on_disk; /* a file server's clock may differ from ours */

void leftovers_begin(void) {
  start = last_look = task_seconds();
  int marker = task_create("command-ended");
  struct stat status = {0};
  fstat(marker, &status);
  close(marker);
  start_on_disk = status.st_mtim;
}

bool leftovers_are_daemons(void) {
  double now = task_seconds();
  size_t count = 0;
  if (trace_all_asleep(&count)) {
    slept += now - last_look;
    if (count < fewest) {
      slept_until_exit = fewest == SIZE_MAX ? 0 : slept;
      fewest = count;
    }
  }
  last_look = now;
  return slept >= orders_number(ORDER_PATIENCE);
}

bool leftovers_mostly_sleep(void) {
  return slept > (last_look - start) / 2;
}

static double last_write;

/* A file that was still growing towards the end is a daemon's log. */
static int note_write(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)path, (void)walk;
  double when = seconds_between(start_on_disk, status->st_mtim);
  if (kind == FTW_F && when > last_write && when < last_look - start - (slept / 2))
    last_write = when;
  return 0;
}

Sleep leftovers_sleep(bool are_daemons) {
  if (!are_daemons)
    return (Sleep){.useful = slept};
  nftw(orders.folder, note_write, OPEN_FOLDERS, FTW_PHYS);
  double useful = last_write > slept_until_exit ? last_write : slept_until_exit;
  return (Sleep){useful, slept - (useful < slept / 2 ? useful : slept / 2)};
}
