/* The file system as a run sees it: the real one, but for the names that the run has claimed.
 *
 * A name is claimed before it is first changed, created or removed. From then on it and all below
 * it stand for the same path below RUN_PRIVATE, whether anything is there or not. Claims are files
 * in the run's folder, so the tasks of a run share one view across nodes. */
#pragma once

#include "runs/supervisor/task.h"

#include <sys/stat.h>

typedef enum {
  PLACE_USERS,   /* a real file, which must not change */
  PLACE_PRIVATE, /* claimed */
  PLACE_SHARED   /* the system's or the launcher's, to be used as it is */
} Place;

typedef struct {
  Path name; /* absolute, without links */
  Path real; /* where it is */
  Place place;
  bool detoured;  /* the way to it led through something private */
  bool reachable; /* it exists, or could be created */
  bool exists;
  struct stat status;
} Entry;

void view_open(void);
/* Makes a copy of `variant` stand at `product`; returns the copy in `entry`. */
void view_replace(const char *product, const char *variant, Entry *entry);

/* The name that the run knows the real path `real` by; part of `real` or a constant. */
const char *view_name_of(const char *real);
/* False if links lead in a circle. */
bool view_resolve(const char *absolute, bool follow_last_link, Entry *entry);

/* Makes an entry of the user's private, and a copy if `with_contents`. A folder without contents
 * must be empty. Returns 0, or the errno with which changing it would have failed. */
int view_claim(Entry *entry, bool with_contents);

/* If the run changed what the folder holds, points `entry->real` at a stand-in that lists right. */
void view_prepare_listing(Entry *entry);
bool view_is_stand_in(const char *real);

/* Notes that the run's result may depend on this entry. */
void view_note_input(InputKind kind, const Entry *entry);
