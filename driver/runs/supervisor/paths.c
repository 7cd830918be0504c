#include "runs/supervisor/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <linux/fs.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

char *path_set(Path path, const char *text) {
  return path_join(path, text, "");
}

char *path_join(Path path, const char *folder, const char *name) {
  const char *separator = *name && *name != '/' ? "/" : "";
  if (snprintf(path, PATH_MAX, "%s%s%s", folder, separator, name) >= PATH_MAX)
    give_up(END_ERROR, "this path is too long: %s%s%s", folder, separator, name);
  return path;
}

const char *path_below(const char *path, const char *folder) {
  size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
  bool is_below = strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
  return is_below ? path + length : NULL;
}

bool read_link(const char *link, Path target) {
  ssize_t length = readlink(link, target, PATH_MAX - 1);
  target[length < 0 ? 0 : length] = '\0';
  return length >= 0;
}

bool exists(const char *path) {
  struct stat status;
  return lstat(path, &status) == 0;
}

void make_parents(const char *path) {
  Path parent;
  *strrchr(path_set(parent, path), '/') = '\0';
  if (mkdir(parent, 0777) == 0 || errno == EEXIST)
    return;
  require(errno == ENOENT, "create", parent);
  make_parents(parent);
  require(mkdir(parent, 0777) == 0 || errno == EEXIST, "create", parent);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

void remove_all(const char *path) {
  require(nftw(path, remove_one, 8, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT, "remove", path);
}

void copy_file(const char *from, const char *to, bool empty) {
  struct stat status;
  require(stat(from, &status) == 0, "read", from);
  int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  require(target >= 0, "create", to);
  if (!empty) {
    int source = open(from, O_RDONLY | O_CLOEXEC);
    require(source >= 0, "read", from);
    ssize_t sent = ioctl(target, FICLONE, source) == 0 ? 0 : 1;
    while (sent > 0)
      sent = sendfile(target, source, NULL, INT_MAX);
    require(sent == 0, "write", to);
    close(source);
  }
  fchmod(target, status.st_mode & ACCESSPERMS);
  futimens(target, (struct timespec[]){status.st_atim, status.st_mtim});
  require(close(target) == 0, "write", to);
}
