#include "runs/supervisor/use.h"

#include "runs/supervisor/view.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static bool refuse(Use *use, int problem) {
  call_answer(use->call, -problem);
  return false;
}

bool use_read_path(Use *use) {
  uint64_t address = use->path == NONE ? 0 : use->call->argument[use->path];
  use->given[0] = use->given[PATH_MAX - 1] = '\0';
  return !address || call_read_text(use->call, address, use->given) ||
         refuse(use, use->given[PATH_MAX - 1] ? ENAMETOOLONG : EFAULT);
}

bool use_means_descriptor(const Use *use) {
  return !*use->given && use->folder != NONE &&
         (use->path == NONE || !use->call->argument[use->path] || (use->flags & AT_EMPTY_PATH));
}

char *use_descriptor_link(const Use *use, Path link) {
  int descriptor = use->folder == NONE ? AT_FDCWD : (int)use->call->argument[use->folder];
  if (descriptor == AT_FDCWD)
    snprintf(link, PATH_MAX, "/proc/%d/cwd", use->call->thread);
  else
    snprintf(link, PATH_MAX, "/proc/%d/fd/%d", use->call->thread, descriptor);
  return link;
}

bool use_locate(Use *use, Follow follow) {
  if (!*use->given)
    return false;
  Path start = "";
  Path other;
  if (*use->given != '/') {
    if (!read_link(use_descriptor_link(use, other), start))
      return refuse(use, errno == ENOENT ? EBADF : errno);
    if (*start != '/')
      return refuse(use, ENOTDIR);
  }
  const char *absolute = *start ? path_join(other, start, use->given) : use->given;
  int problem = resolve_path(use->call->thread, absolute, follow, &use->entry);
  return !problem || refuse(use, problem);
}

bool use_resolve(Use *use, Follow follow) {
  return use_read_path(use) && use_locate(use, follow);
}

bool use_is_users(const Use *use) {
  return use->entry.place == PLACE_USERS && use->entry.reachable;
}

bool use_is_users_of_type(const Use *use, mode_t type) {
  return use_is_users(use) && use->entry.exists && (use->entry.status.st_mode & S_IFMT) == type;
}

void use_claim(Use *use, bool in_place, bool with_contents) {
  Path guard;
  path_set(guard, use->entry.name);
  if (!in_place)
    strrchr(guard, '/')[1] = '\0';
  int problem = access(guard, W_OK) == 0 ? view_claim(&use->entry, with_contents) : errno;
  if (problem)
    refuse(use, problem);
}

/* A relative path may get past a folder that stopped our walk from the top, and so reach a real
 * file. The call then fails the way that the walk did. */
void use_proceed(Use *use) {
  bool was_stopped = !use->entry.reachable && *use->given != '/';
  if ((use->entry.detoured || was_stopped) && !use->call->answered)
    call_set_argument(use->call, use->path, call_lend_text(use->call, use->entry.real));
}
