#include "runs/supervisor/view.h"

#include "runs/supervisor/paths.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };
#define UNIQUE "XXXXXX"

static Path private_files, claims, listings;

static const char *const launcher_variables[] = {"PMIX_SERVER_TMPDIR", "PMIX_DSTORE_ESH_BASE_PATH",
                                                 "PMIX_DSTORE_21_BASE_PATH",
                                                 "OMPI_MCA_orte_top_session_dir", "PALS_SPOOL_DIR"};
static char *launcher_folders[sizeof launcher_variables / sizeof *launcher_variables];

static void find_launcher_folders(void) {
  for (size_t index = 0; index < sizeof launcher_folders / sizeof *launcher_folders; index++) {
    const char *value = getenv(launcher_variables[index]);
    Path real;
    if (value && realpath(value, real) && strcmp(real, "/tmp") != 0 &&
        !path_below(plan.field[PLAN_ROOT], real))
      launcher_folders[index] = strdup(real);
  }
}

void view_open(void) {
  find_launcher_folders();
  path_join(private_files, plan.folder, RUN_PRIVATE);
  path_join(claims, plan.folder, "claims");
  path_join(listings, plan.folder, "listing-");
}

bool view_is_stand_in(const char *real) {
  return strncmp(real, listings, strlen(listings)) == 0;
}

const char *view_name_of(const char *real) {
  const char *name = path_below(real, private_files);
  if (view_is_stand_in(real))
    name = strchrnul(real + strlen(listings), '/');
  return !name ? real : *name ? name : "/";
}

void view_note_input(InputKind kind, const Entry *entry) {
  static void *noted;
  static int file = -1;
  if (entry->place != PLACE_USERS)
    return;
  char *line = NULL;
  int length = asprintf(&line, "%c%s", kind, entry->name);
  require(length > 0, "write", TASK_INPUTS);
  char **found = (char **)tsearch(line, &noted, (int (*)(const void *, const void *))strcmp);
  if (found && *found != line) {
    free(line);
    return;
  }
  if (file < 0)
    file = task_create(TASK_INPUTS);
  require(write(file, line, (size_t)length + 1) == length + 1, "write to", task_folder);
}

typedef enum { UNTOUCHED, HOLDS_CLAIMS, CLAIMED } Claim;

static Claim claim_of(const char *name) {
  Path marker;
  struct stat status;
  if (lstat(path_join(marker, claims, name), &status) != 0)
    return errno == ENOTDIR ? CLAIMED : UNTOUCHED;
  return S_ISDIR(status.st_mode) ? HOLDS_CLAIMS : CLAIMED;
}

static void mark_claimed(const char *name) {
  Claim before = claim_of(name);
  if (before == CLAIMED)
    return;
  Path marker;
  make_parents(path_join(marker, claims, name));
  if (before == HOLDS_CLAIMS)
    remove_all(marker);
  int file = open(marker, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  require(file >= 0 && close(file) == 0, "create", marker);
}

/* Ranks meet their launcher, and each other, in shared memory and in folders that it names. */
static bool belongs_to_launcher(const char *name) {
  for (size_t index = 0; index < sizeof launcher_folders / sizeof *launcher_folders; index++)
    if (launcher_folders[index] && path_below(name, launcher_folders[index]))
      return true;
  return path_below(name, "/dev/shm");
}

static bool is_shared(const char *name) {
  const char *root = plan.field[PLAN_ROOT];
  if (path_below(name, plan.folder) || path_below(name, "/proc") || path_below(name, "/sys"))
    return true;
  if (path_below(name, "/dev") && !path_below(name, "/dev/shm"))
    return strcmp(name, "/dev") != 0;
  bool is_project = path_below(root, name) || (root[1] && path_below(name, root));
  return plan_has_launcher() && !is_project && belongs_to_launcher(name);
}

/* Fills `entry` from its name. Nothing is claimed below a folder that was UNTOUCHED. */
static Claim locate(Entry *entry, Claim of_folder) {
  Claim claim = of_folder == HOLDS_CLAIMS ? claim_of(entry->name) : of_folder;
  entry->place = claim == CLAIMED ? PLACE_PRIVATE : PLACE_USERS;
  if (claim == UNTOUCHED && is_shared(entry->name))
    entry->place = PLACE_SHARED;
  entry->detoured |= claim == CLAIMED;
  path_join(entry->real, claim == CLAIMED ? private_files : "", entry->name);
  entry->exists = entry->place == PLACE_SHARED || lstat(entry->real, &entry->status) == 0;
  return claim;
}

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

/* Walks `path` to its end, or to a link that must be followed: then it returns true, with what is
 * still to be walked in `path`. */
static bool walk(Path path, bool follow_last_link, Entry *entry) {
  path_set(entry->name, "/");
  Claim claim = HOLDS_CLAIMS;
  const char *rest = path;
  bool is_last = false;
  while (!is_last) {
    claim = locate(entry, step(entry->name, &rest) ? claim : HOLDS_CLAIMS);
    is_last = !rest[strspn(rest, "/")];
    if (entry->place == PLACE_SHARED || !entry->exists)
      break;
    Path target;
    if (S_ISLNK(entry->status.st_mode) && (*rest || follow_last_link) &&
        read_link(entry->real, target)) {
      view_note_input(INPUT_CONTENTS, entry);
      *strrchr(entry->name, '/') = '\0';
      Path whole;
      path_join(whole, *target == '/' ? "" : entry->name, target);
      path_set(path, path_join(target, whole, rest));
      return true;
    }
    if (!S_ISDIR(entry->status.st_mode))
      break;
  }
  entry->reachable =
      is_last && (entry->exists ? !*rest || S_ISDIR(entry->status.st_mode) : errno == ENOENT);
  /* The kernel walks the rest, and fails as it should. */
  Path real;
  path_set(entry->real, path_join(real, entry->real, rest));
  return false;
}

bool view_resolve(const char *absolute, bool follow_last_link, Entry *entry) {
  Path path;
  path_set(path, view_name_of(absolute));
  entry->detoured = strcmp(path, absolute) != 0;
  entry->status.st_mode = 0;
  for (int links = 0; links <= MAX_LINKS; links++)
    if (!walk(path, follow_last_link, entry))
      return true;
  return false;
}

/* Calls `visit` for what the folder holds in the run's view; returns how much that is. */
static int for_each_child(const char *folder, void (*visit)(Entry *, void *), void *data) {
  int count = 0;
  for (Place place = PLACE_USERS; place <= PLACE_PRIVATE; place++) {
    Path real;
    DIR *stream = opendir(path_join(real, place == PLACE_PRIVATE ? private_files : "", folder));
    for (const struct dirent *item; stream && (item = readdir(stream));) {
      Entry child = {.reachable = true};
      const char *rest = item->d_name;
      if (!step(path_set(child.name, folder), &rest))
        continue;
      locate(&child, HOLDS_CLAIMS);
      if (!child.exists || (child.place == PLACE_PRIVATE) != (place == PLACE_PRIVATE))
        continue;
      count++;
      if (visit)
        visit(&child, data);
    }
    if (stream)
      closedir(stream);
  }
  return count;
}

static void copy_up(Entry *entry, void *with_contents) {
  if (entry->place != PLACE_USERS)
    return;
  Path to;
  Path other;
  make_parents(path_join(to, private_files, entry->name));
  mode_t mode = entry->status.st_mode;
  if (with_contents)
    view_note_input(INPUT_CONTENTS, entry);
  if (S_ISDIR(mode)) {
    view_note_input(INPUT_LISTING, entry);
    require(mkdir(to, 0777) == 0 || errno == EEXIST, "create", to);
    for_each_child(entry->name, copy_up, with_contents);
  } else if (S_ISREG(mode)) {
    /* Whole or not at all, since another rank may be doing the same. */
    copy_file(entry->name, path_join(other, task_folder, "copy"), !with_contents);
    require(link(other, to) == 0 || errno == EEXIST, "create", to);
    unlink(other);
  } else {
    int made = read_link(entry->name, other) ? symlink(other, to) : mkfifo(to, 0666);
    require(made == 0 || errno == EEXIST, "create", to);
  }
}

static void claim(Entry *entry) {
  Path real;
  make_parents(path_join(real, private_files, entry->name));
  mark_claimed(entry->name);
  locate(entry, CLAIMED);
}

int view_claim(Entry *entry, bool with_contents) {
  if (!entry->name[1])
    return EBUSY;
  if (entry->exists && S_ISDIR(entry->status.st_mode) && !with_contents) {
    view_note_input(INPUT_LISTING, entry);
    if (for_each_child(entry->name, NULL, NULL) > 0)
      return ENOTEMPTY;
  }
  if (entry->exists)
    copy_up(entry, with_contents ? entry : NULL);
  claim(entry);
  return 0;
}

void view_replace(const char *product, const char *variant, Entry *entry) {
  for (;;) {
    errno = ELOOP;
    require(view_resolve(product, false, entry), "reach", product);
    claim(entry);
    if (entry->reachable)
      break;
    require(mkdir(entry->real, 0777) == 0, "make a folder for", product);
  }

  unlink(entry->real);
  copy_file(variant, entry->real, false);
}

static void add_stand_in(Entry *child, void *folder) {
  Path path;
  path_join(path, folder, strrchr(child->name, '/'));
  mode_t mode = child->place == PLACE_SHARED ? S_IFREG : child->status.st_mode;
  int made = S_ISDIR(mode)   ? mkdir(path, 0700)
             : S_ISLNK(mode) ? symlink(".", path)
                             : mknod(path, S_IFREG | 0600, 0);
  require(made == 0, "create", path);
}

void view_prepare_listing(Entry *entry) {
  view_note_input(INPUT_LISTING, entry);
  if (entry->place != PLACE_USERS || claim_of(entry->name) != HOLDS_CLAIMS)
    return;
  Path top;
  require(snprintf(top, sizeof top, "%s" UNIQUE, listings) < PATH_MAX && mkdtemp(top), "create",
          top);
  path_join(entry->real, top, entry->name);
  make_parents(path_join(top, entry->real, "."));
  for_each_child(entry->name, add_stand_in, entry->real);
  entry->detoured = true;
}
