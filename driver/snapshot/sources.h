/* The files to take snapshots of, with their real flags and names that hold on every machine. */
#pragma once

#include "capture/build.h"
#include "snapshot/settings.h"

typedef struct {
  const Unit *unit;
  /* The path below the root. A file that is compiled again with other flags ends in #2, #3... */
  char *label;
} Source;

/* A compile of any file, watched or not. */
typedef struct {
  char *path, *label, *directory; /* the label has no #2 */
  bool is_watched;
  json_t *unread;   /* its entry in the database, until that is read as a command */
  const Unit *unit; /* then its unit, if it has one */
} Entry;

typedef struct {
  char *root;        /* absolute */
  GArray *sources;   /* of Source */
  GArray *entries;   /* of Entry */
  GPtrArray *builds; /* own the units */
} Sources;

void sources_free(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

/* Reads `database`, a compile_commands.json or its folder, or else `command`. Keeps the files that
 * match one of `globs`, or all if there is none. `root` may be NULL, and is then worked out. */
Sources *sources_find(const char *database, char *const *command, const char *root,
                      const GPtrArray *globs, GError **error);

/* Reads the entry's command if need be. NULL if that is none for a compiler that BMOA knows. */
const Unit *sources_unit_of(Sources *sources, Entry *entry);
