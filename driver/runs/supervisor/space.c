#include "runs/supervisor/space.h"

#include "runs/supervisor/orders.h"
#include "runs/supervisor/paths.h"

#include <ftw.h>
#include <sys/statvfs.h>

enum { LEAST_FREE_BYTES = 256 * 1024, BLOCK_BYTES = 512, IDLE_TIME_PER_WALK = 20 };

void space_require_free(void) {
  struct statvfs disk;
  require(statvfs(orders.folder, &disk) == 0, "read", orders.folder);
  /* A file system that does not count its blocks reports none at all. */
  if (disk.f_blocks &&
      (disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES || (disk.f_files && disk.f_favail == 0)))
    give_up(END_DISK_FULL, "no space left on the device of %s", orders.folder);
}

static double written;

static int add_size(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)path, (void)walk;
  /* Copies of the user's files keep their older times until they are written to. */
  if (kind == FTW_F && status->st_mtime >= orders.written.tv_sec)
    written += (double)status->st_blocks * BLOCK_BYTES;
  return 0;
}

bool space_limit_passed(void) {
  static double next_walk;
  double now = task_seconds();
  if (now < next_walk)
    return false;
  written = 0;
  nftw(orders.folder, add_size, OPEN_FOLDERS, FTW_PHYS);
  next_walk = now + (IDLE_TIME_PER_WALK * (task_seconds() - now));
  return written > orders_number(ORDER_OUTPUT_LIMIT);
}
