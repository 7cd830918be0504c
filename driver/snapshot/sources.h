/* The files to take snapshots of, with their real flags and names that hold on every machine. */
#pragma once

#include "capture/build.h"
#include "snapshot/settings.h"

typedef struct {
  const Unit *unit;
  /* The path below the root. A file that is compiled again with other flags ends in #2, #3... */
  char *label;
} Source;

typedef struct {
  char *root;        /* absolute */
  GArray *sources;   /* of Source */
  GPtrArray *builds; /* own the units */
} Sources;

void sources_free(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

/* Reads `database`, a compile_commands.json or its folder, or else `command`. Keeps the files that
 * match one of `globs`, or all if there is none. `root` may be NULL, and is then worked out. */
Sources *sources_find(const char *database, char *const *command, const char *root,
                      const GPtrArray *globs, GError **error);
