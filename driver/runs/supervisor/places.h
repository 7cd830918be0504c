/* Where each name of a run really is.
 *
 * A name is claimed before it is first changed, created or removed. From then on it and all below
 * it stand for the same path below RUN_PRIVATE, whether anything is there or not. Claims are files
 * in the run's folder, so the tasks of a run share them across nodes. */
#pragma once

#include "runs/supervisor/paths.h"

typedef enum {
  PLACE_USERS,   /* a real file, which must not change */
  PLACE_PRIVATE, /* claimed */
  PLACE_SHARED   /* the kernel's, the launcher's or the run's own, to be used as it is */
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

typedef enum { UNTOUCHED, HOLDS_CLAIMS, CLAIMED } Claim;

void places_open(void);
/* Has the kernel refuse this process and its descendants any write to a place of the user's. */
void places_confine(void);

Claim place_claim_of(const char *name);
void place_mark_claimed(const char *name);
/* Fills `entry` from its name, given the claim of its folder or HOLDS_CLAIMS. Returns its own. */
Claim place_locate(Entry *entry, Claim of_folder);

/* Where `name` is once it is claimed. Returns `real`. */
char *place_private_path(Path real, const char *name);
/* A free path on the same file system as that. Returns `draft`. */
char *place_draft_path(Path draft, const char *name);
/* The name that the run knows the real path `real` by; part of `real` or a constant. */
const char *place_name_of(const char *real);
bool place_is_shared(const char *real);

/* A stand-in is a folder that only serves to list `name`. Returns `real`. */
char *place_make_stand_in(Path real, const char *name);
bool place_is_stand_in(const char *real);

/* Notes that the run's result may depend on this entry. */
void place_note_input(InputKind kind, const Entry *entry);
