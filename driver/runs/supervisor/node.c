#include "runs/supervisor/node.h"

#include "runs/supervisor/orders.h"
#include "runs/supervisor/paths.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

static Path folder;
static int lock = -1; /* shared by the tasks that use the folder */

/* A project that lies in /dev/shm itself is on one node. */
static bool needs_folder(void) {
  for (char **pair = orders.replacements; *pair; pair += 2)
    if (path_below(pair[1], SHARED_MEMORY))
      return false;
  return orders_have_launcher() && !path_below(orders.field[ORDER_ROOT], SHARED_MEMORY) &&
         !path_below(orders.folder, SHARED_MEMORY) && access(SHARED_MEMORY, W_OK) == 0;
}

/* False if the last task to leave has just removed it. */
static bool lock_folder(void) {
  require(mkdir(folder, 0700) == 0 || errno == EEXIST, "create", folder);
  lock = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (lock < 0 && errno == ENOENT)
    return false;
  struct stat status = {0};
  require(lock >= 0 && flock(lock, LOCK_SH) == 0 && fstat(lock, &status) == 0, "lock", folder);
  if (status.st_uid != geteuid())
    give_up(END_ERROR, "%s belongs to another user", folder);
  if (status.st_nlink == 0)
    close(lock);
  return status.st_nlink > 0;
}

void node_join(void) {
  if (!needs_folder())
    return;
  /* The last two parts of the run's folder are random. */
  Path parent;
  *strrchr(path_set(parent, orders.folder), '/') = '\0';
  snprintf(folder, sizeof folder, SHARED_MEMORY "/bmoa-%.32s-%.32s", basename(parent),
           basename(orders.folder));
  while (!lock_folder())
    ;
  Path files;
  make_parents(path_join(files, folder, SHARED_MEMORY "/."));
}

const char *node_folder(void) {
  return *folder ? folder : NULL;
}

static int save(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)kind;
  Path top;
  Path to;
  if (walk->level == 0)
    return 0;
  path_join(to, path_join(top, task_folder, TASK_NODE_FILES), path_below(path, folder));
  make_parents(to);
  if (S_ISDIR(status->st_mode))
    require(mkdir(to, 0777) == 0, "create", to);
  else
    copy_entry(path, to, status, true);
  return 0;
}

static void leave(bool saving) {
  if (lock < 0)
    return;
  flock(lock, LOCK_UN);
  if (flock(lock, LOCK_EX | LOCK_NB) == 0) {
    Path files;
    if (saving)
      nftw(path_join(files, folder, SHARED_MEMORY), save, OPEN_FOLDERS, FTW_PHYS);
    remove_all(folder);
  }
  close(lock);
  lock = -1;
}

void node_leave(void) {
  leave(true);
}

void node_abandon(void) {
  leave(false);
}
