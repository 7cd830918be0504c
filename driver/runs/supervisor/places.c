#include "runs/supervisor/places.h"

#include "runs/supervisor/landlock.h"
#include "runs/supervisor/node.h"
#include "runs/supervisor/orders.h"

#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static Path private_files, claims, stand_ins;

static const char *const launcher_variables[] = {"PMIX_SERVER_TMPDIR", "PMIX_DSTORE_ESH_BASE_PATH",
                                                 "PMIX_DSTORE_21_BASE_PATH",
                                                 "OMPI_MCA_orte_top_session_dir", "PALS_SPOOL_DIR"};
enum { LAUNCHER_FOLDERS = sizeof launcher_variables / sizeof *launcher_variables };
static char *launcher_folders[LAUNCHER_FOLDERS];

static void find_launcher_folders(void) {
  const char *temporary = getenv("TMPDIR");
  Path common;
  if (!temporary || !realpath(temporary, common))
    path_set(common, "/tmp");
  for (size_t index = 0; index < LAUNCHER_FOLDERS; index++) {
    const char *value = getenv(launcher_variables[index]);
    Path real;
    if (value && realpath(value, real) && strcmp(real, "/tmp") != 0 && !path_below(common, real) &&
        !path_below(orders.field[ORDER_ROOT], real))
      launcher_folders[index] = strdup(real);
  }
}

void places_open(void) {
  if (orders_have_launcher())
    find_launcher_folders();
  path_join(private_files, orders.folder, RUN_PRIVATE);
  path_join(claims, orders.folder, RUN_CLAIMS);
  path_join(stand_ins, orders.folder, "listing-");
}

/* The launcher may make its shared memory later, when no rule can be added. */
void places_confine(void) {
  const char *folders[LAUNCHER_FOLDERS + 3] = {orders.folder};
  size_t count = 1;
  for (size_t index = 0; index < LAUNCHER_FOLDERS; index++)
    if (launcher_folders[index])
      folders[count++] = launcher_folders[index];
  folders[count] = node_folder() ? SHARED_MEMORY : NULL;
  landlock_confine(folders, orders.pipes);
}

static bool is_on_node(const char *name) {
  return node_folder() && path_below(name, SHARED_MEMORY);
}

char *place_private_path(Path real, const char *name) {
  return path_join(real, is_on_node(name) ? node_folder() : private_files, name);
}

char *place_draft_path(Path draft, const char *name) {
  return path_join(draft, is_on_node(name) ? node_folder() : orders.folder, basename(task_folder));
}

char *place_make_stand_in(Path real, const char *name) {
  Path top;
  require(snprintf(top, sizeof top, "%sXXXXXX", stand_ins) < PATH_MAX && mkdtemp(top), "create",
          top);
  path_join(real, top, name);
  make_parents(path_join(top, real, "."));
  return real;
}

bool place_is_stand_in(const char *real) {
  return strncmp(real, stand_ins, strlen(stand_ins)) == 0;
}

const char *place_name_of(const char *real) {
  const char *name = path_below(real, private_files);
  if (place_is_stand_in(real))
    name = strchrnul(real + strlen(stand_ins), '/');
  else if (!name && node_folder())
    name = path_below(real, node_folder());
  return !name ? real : *name ? name : "/";
}

void place_note_input(InputKind kind, const Entry *entry) {
  static void *noted;
  static int file = -1;
  if (entry->place != PLACE_USERS || (entry->exists && S_ISCHR(entry->status.st_mode)))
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
  errno = ENOSPC; /* what a short write means */
  require(write(file, line, (size_t)length + 1) == length + 1, "write to", task_folder);
}

Claim place_claim_of(const char *name) {
  Path marker;
  struct stat status;
  if (lstat(path_join(marker, claims, name), &status) != 0)
    return errno == ENOTDIR ? CLAIMED : UNTOUCHED;
  return S_ISDIR(status.st_mode) ? HOLDS_CLAIMS : CLAIMED;
}

void place_mark_claimed(const char *name) {
  Claim before = place_claim_of(name);
  if (before == CLAIMED)
    return;
  Path marker;
  make_parents(path_join(marker, claims, name));
  if (before == HOLDS_CLAIMS)
    remove_all(marker);
  int file = open(marker, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  require(file >= 0 && close(file) == 0, "create", marker);
}

/* Ranks meet their launcher in folders that it names, and in shared memory that it has made. */
static bool belongs_to_launcher(const char *name) {
  for (size_t index = 0; index < LAUNCHER_FOLDERS; index++)
    if (launcher_folders[index] && path_below(name, launcher_folders[index]))
      return true;
  struct statx status;
  return is_on_node(name) &&
         statx(AT_FDCWD, name, AT_SYMLINK_NOFOLLOW, STATX_BTIME, &status) == 0 &&
         (status.stx_mask & STATX_BTIME) && S_ISREG(status.stx_mode) &&
         seconds_between(orders.written,
                         (struct timespec){status.stx_btime.tv_sec, status.stx_btime.tv_nsec}) > 0;
}

bool place_is_shared(const char *real) {
  return path_below(real, orders.folder) || path_below(real, "/proc") || path_below(real, "/sys") ||
         (node_folder() && path_below(real, node_folder())) || belongs_to_launcher(real);
}

Claim place_locate(Entry *entry, Claim of_folder) {
  Claim claim = of_folder == HOLDS_CLAIMS ? place_claim_of(entry->name) : of_folder;
  if (claim == CLAIMED) {
    entry->place = PLACE_PRIVATE;
    entry->detoured = true;
    place_private_path(entry->real, entry->name);
  } else {
    entry->place = claim == UNTOUCHED && place_is_shared(entry->name) ? PLACE_SHARED : PLACE_USERS;
    path_set(entry->real, entry->name);
  }
  entry->exists = lstat(entry->real, &entry->status) == 0;
  return claim;
}
