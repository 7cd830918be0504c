#include "runs/supervisor/view.h"

#include "runs/supervisor/resolve.h"

#include <dirent.h>
#include <unistd.h>

/* Calls `visit` for what the folder holds in the run's view; returns how much that is. */
static int for_each_child(const char *folder, void (*visit)(Entry *, void *), void *data) {
  int count = 0;
  for (Place place = PLACE_USERS; place <= PLACE_PRIVATE; place++) {
    Path real;
    DIR *stream = opendir(place == PLACE_PRIVATE ? place_private_path(real, folder) : folder);
    for (const struct dirent *item; stream && (item = readdir(stream));) {
      if (strcmp(item->d_name, ".") == 0 || strcmp(item->d_name, "..") == 0)
        continue;
      Entry child = {.reachable = true};
      path_join(child.name, folder[1] ? folder : "", item->d_name);
      place_locate(&child, HOLDS_CLAIMS);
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
  make_parents(place_private_path(to, entry->name));
  if (with_contents)
    place_note_input(INPUT_CONTENTS, entry);
  if (S_ISDIR(entry->status.st_mode)) {
    place_note_input(INPUT_LISTING, entry);
    require(mkdir(to, 0777) == 0 || errno == EEXIST, "create", to);
    for_each_child(entry->name, copy_up, with_contents);
    return;
  }
  /* Whole or not at all, since another rank may be doing the same. */
  Path draft;
  copy_entry(entry->name, place_draft_path(draft, entry->name), &entry->status, with_contents);
  require(link(draft, to) == 0 || errno == EEXIST, "create", to);
  unlink(draft);
}

static void claim(Entry *entry) {
  Path real;
  make_parents(place_private_path(real, entry->name));
  place_mark_claimed(entry->name);
  place_locate(entry, CLAIMED);
}

int view_claim(Entry *entry, bool with_contents) {
  if (!entry->name[1])
    return EBUSY;
  if (entry->exists && S_ISDIR(entry->status.st_mode) && !with_contents) {
    place_note_input(INPUT_LISTING, entry);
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
    errno = resolve_path(getpid(), product, FOLLOW_NOT, entry);
    require(errno == 0, "reach", product);
    claim(entry);
    if (entry->reachable)
      break;
    require(mkdir(entry->real, 0777) == 0, "make a folder for", product);
  }
  struct stat status;
  require(stat(variant, &status) == 0, "read", variant);
  unlink(entry->real);
  copy_entry(variant, entry->real, &status, true);
}

static void add_stand_in(Entry *child, void *folder) {
  Path path;
  path_join(path, folder, strrchr(child->name, '/'));
  mode_t mode = child->status.st_mode;
  int made = S_ISDIR(mode)   ? mkdir(path, 0700)
             : S_ISLNK(mode) ? symlink(".", path)
                             : make_node(path, mode);
  require(made == 0, "create", path);
}

void view_prepare_listing(Entry *entry) {
  place_note_input(INPUT_LISTING, entry);
  if (entry->place != PLACE_USERS || place_claim_of(entry->name) != HOLDS_CLAIMS)
    return;
  for_each_child(entry->name, add_stand_in, place_make_stand_in(entry->real, entry->name));
  entry->detoured = true;
}
