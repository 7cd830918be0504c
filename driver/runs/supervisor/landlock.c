#include "runs/supervisor/landlock.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Version 1 forbids every move from one folder to another, which programs need. */
enum { FIRST_USABLE_VERSION = 2, FIRST_VERSION_WITH_TRUNCATE = 3 };

enum {
  ACCESS_TRUNCATE = 1 << 14, /* newer than Debian 12's headers */
  ACCESS_NAMES = LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
                 LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_DIR |
                 LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |
                 LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_BLOCK |
                 LANDLOCK_ACCESS_FS_MAKE_SYM | LANDLOCK_ACCESS_FS_REFER
};

static bool allow(int rules, int folder, const char *name, uint64_t access) {
  struct landlock_path_beneath_attr rule = {access, openat(folder, name, O_PATH | O_CLOEXEC)};
  if (rule.parent_fd < 0)
    return false;
  bool added = syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
  close(rule.parent_fd);
  return added;
}

/* One by one, since a rule for /dev would cover the user's files in /dev/shm. */
static void allow_devices(int rules, uint64_t access) {
  DIR *devices = opendir("/dev");
  if (!devices)
    return;
  int folder = dirfd(devices);
  for (const struct dirent *item; folder >= 0 && (item = readdir(devices));)
    if (item->d_type != DT_LNK && item->d_type != DT_REG && *item->d_name != '.' &&
        strcmp(item->d_name, "shm") != 0)
      allow(rules, folder, item->d_name, access);
  closedir(devices);
}

bool landlock_confine(const char *const *folders, char *const *pipes) {
  long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
  if (version < FIRST_USABLE_VERSION)
    return false;
  uint64_t writing = LANDLOCK_ACCESS_FS_WRITE_FILE |
                     (version >= FIRST_VERSION_WITH_TRUNCATE ? ACCESS_TRUNCATE : 0);
  struct landlock_ruleset_attr handled = {.handled_access_fs = writing | ACCESS_NAMES};
  int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
  if (rules < 0)
    return false;
  allow_devices(rules, writing);
  allow(rules, AT_FDCWD, "/proc", writing);
  allow(rules, AT_FDCWD, "/sys", writing);
  for (; *pipes; pipes++)
    allow(rules, AT_FDCWD, *pipes, writing);
  bool confined = true;
  for (; *folders && confined; folders++)
    confined = allow(rules, AT_FDCWD, *folders, handled.handled_access_fs);
  confined = confined && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
             syscall(SYS_landlock_restrict_self, rules, 0) == 0;
  close(rules);
  return confined;
}
