#include "runs/supervisor/resolve.h"

#include <ctype.h>
#include <stdio.h>

enum { MAX_LINKS = 40, LEADS_ON = -1 };

/* Moves `name` by the first component of `*rest`. Returns whether that led downwards. */
static bool step(Path name, const char **rest) {
  const char *word = *rest + strspn(*rest, "/");
  *rest = strchrnul(word, '/');
  int length = (int)(*rest - word);
  char *end = name[1] ? strchr(name, '\0') : name;
  if (length == 2 && strncmp(word, "..", 2) == 0) {
    end = strrchr(name, '/');
    end[end == name] = '\0';
  } else if (length > 1 || (length == 1 && *word != '.')) {
    snprintf(end, PATH_MAX - (size_t)(end - name), "/%.*s", length, word);
    return true;
  }
  return false;
}

static bool leads_to_open_file(const char *link) {
  const char *rest = path_below(link, "/proc");
  return rest && *rest && isdigit(rest[1]);
}

/* Such a link's text is only the last name that the file had, if it ever had one. */
static int read_open_file_link(const char *link, bool to_read, bool is_last, Path target) {
  struct stat file;
  struct stat named;
  if (!read_link(link, target) || stat(link, &file) != 0)
    return errno;
  if (to_read && is_last && !S_ISDIR(file.st_mode))
    return 0;
  if (*target == '/' && lstat(target, &named) == 0 && named.st_dev == file.st_dev &&
      named.st_ino == file.st_ino)
    return LEADS_ON;
  if (!is_last)
    return S_ISDIR(file.st_mode) ? ENOENT : ENOTDIR;
  return to_read || *target != '/' || file.st_nlink == 0 || place_is_shared(target) ? 0 : EACCES;
}

/* Returns LEADS_ON with `target`, 0 to leave the link to the kernel, or an errno. */
static int read_target(pid_t thread, const Entry *link, Follow follow, bool is_last, Path target) {
  if (strcmp(link->name, "/proc/self") == 0)
    snprintf(target, PATH_MAX, "%d", thread);
  else if (strcmp(link->name, "/proc/thread-self") == 0)
    snprintf(target, PATH_MAX, "%d/task/%d", thread, thread);
  else if (leads_to_open_file(link->name))
    return read_open_file_link(link->real, follow == FOLLOW_TO_READ, is_last, target);
  else if (!read_link(link->real, target))
    return errno;
  return LEADS_ON;
}

/* Walks `path` to its end, or to a link that must be followed: then it returns LEADS_ON, with what
 * is still to be walked in `path`. */
static int walk(pid_t thread, Path path, Follow follow, Entry *entry) {
  const char *rest = place_name_of(path);
  entry->detoured |= rest != path;
  path_set(entry->name, "/");
  Claim claim = HOLDS_CLAIMS;
  bool is_last = false;
  do {
    claim = place_locate(entry, step(entry->name, &rest) ? claim : HOLDS_CLAIMS);
    is_last = !rest[strspn(rest, "/")];
  } while (!is_last && entry->exists && S_ISDIR(entry->status.st_mode));
  entry->reachable =
      is_last && (entry->exists ? !*rest || S_ISDIR(entry->status.st_mode) : errno == ENOENT);

  Path target;
  Path whole;
  if (entry->exists && S_ISLNK(entry->status.st_mode) && (*rest || follow != FOLLOW_NOT)) {
    int outcome = read_target(thread, entry, follow, !*rest, target);
    if (outcome != LEADS_ON)
      return outcome;
    place_note_input(INPUT_CONTENTS, entry);
    *strrchr(entry->name, '/') = '\0';
    path_join(whole, *target == '/' ? "" : entry->name, target);
    path_set(path, path_join(target, whole, rest));
    return LEADS_ON;
  }
  /* The kernel walks the rest, and fails as it should. */
  path_set(entry->real, path_join(whole, entry->real, rest));
  return 0;
}

int resolve_path(pid_t thread, const char *absolute, Follow follow, Entry *entry) {
  Path path;
  path_set(path, absolute);
  entry->detoured = false;
  entry->status.st_mode = 0;
  for (int links = 0; links <= MAX_LINKS; links++) {
    int outcome = walk(thread, path, follow, entry);
    if (outcome != LEADS_ON)
      return outcome;
  }
  return ELOOP;
}
