/* What a snapshot folder watches, and how. It is kept in the folder's gate.txt. */
#pragma once

#include "snapshot/format.h"

typedef enum { LIST_FILES, LIST_FUNCTIONS, LIST_ADVISORY, LIST_TWINS, LIST_KINDS } ListKind;
extern const char *const list_names[LIST_KINDS];

typedef struct {
  bool exists;
  char *mode; /* "dataflow" or "ir"; NULL if not given */
  char *root; /* the project's top, relative to the folder; may be NULL */
  /* Of globs. No files means all files, and no functions all functions. */
  GPtrArray *lists[LIST_KINDS];
} Settings;

Settings *settings_new(void);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

bool settings_set_mode(Settings *settings, const char *mode, GError **error);
void settings_add(Settings *settings, ListKind kind, const char *glob);

/* Empty settings if the folder has none. */
Settings *settings_read(const char *folder, GError **error);
/* Adds what `given` has and `stored` lacks to the file, and keeps the rest of it as it is. */
bool settings_extend(const char *folder, const Settings *stored, const Settings *given,
                     GError **error);

/* A glob matches a path or any tail of it that starts a name, and all below a folder. */
bool glob_matches_source(const char *glob, const char *source);
/* GLOB or GLOB@FILEGLOB, on a function's name or symbol. */
bool glob_matches_function(const char *glob, const Snapshot *snapshot);
bool any_glob_matches_source(const GPtrArray *globs, const char *source);
bool any_glob_matches_function(const GPtrArray *globs, const Snapshot *snapshot);
