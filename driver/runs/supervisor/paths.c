#include "runs/supervisor/paths.h"

#include <fcntl.h>
#include <ftw.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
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

double seconds_between(struct timespec earlier, struct timespec later) {
  return (double)(later.tv_sec - earlier.tv_sec) +
         ((double)(later.tv_nsec - earlier.tv_nsec) * 1e-9);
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
  remove(path);
  return 0;
}

void remove_all(const char *path) {
  nftw(path, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

int make_node(const char *path, mode_t mode) {
  mode_t type = S_ISFIFO(mode) || S_ISSOCK(mode) ? mode & S_IFMT : S_IFREG;
  return mknod(path, type | (mode & ACCESSPERMS), 0);
}

static void copy_contents(const char *from, int target, const char *to) {
  int source = open(from, O_RDONLY | O_CLOEXEC);
  require(source >= 0, "read", from);
  ssize_t sent = ioctl(target, FICLONE, source) == 0 ? 0 : 1;
  while (sent > 0)
    sent = sendfile(target, source, NULL, INT_MAX);
  require(sent == 0, "write", to);
  close(source);
}

void copy_entry(const char *from, const char *to, const struct stat *status, bool with_contents) {
  Path text;
  if (!S_ISREG(status->st_mode)) {
    require((read_link(from, text) ? symlink(text, to) : make_node(to, status->st_mode)) == 0,
            "create", to);
    return;
  }
  int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  require(target >= 0, "create", to);
  if (with_contents)
    copy_contents(from, target, to);
  fchmod(target, status->st_mode & ACCESSPERMS);
  futimens(target, (struct timespec[]){status->st_atim, status->st_mtim});
  require(close(target) == 0, "write", to);
}

bool read_process_state(pid_t process, char *state, pid_t *parent) {
  char text[256];
  snprintf(text, sizeof text, "/proc/%d/task/%d/stat", process, process);
  int file = open(text, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  ssize_t size = read(file, text, sizeof text - 1);
  close(file);
  text[size > 0 ? size : 0] = '\0';
  const char *name_end = strrchr(text, ')');
  if (!name_end)
    return false;
  *state = name_end[strlen(") ")];
  *parent = (pid_t)strtol(name_end + strlen(") S"), NULL, 10);
  return true;
}
