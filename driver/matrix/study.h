/* Study files: kernels, input families, configurations and targets, as data. */
#pragma once

#include "support/base.h"

#define STUDY_FOLDER "share/bmoa/kernels"
#define STRICT_CONFIGURATION "strict"

enum { MAX_INPUT_COUNT = 1000000 };

typedef enum { KIND_KERNEL, KIND_INPUT, KIND_CONFIGURATION, KIND_TARGET, KIND_COUNT } EntryKind;

/* What each of the four kinds starts with. Names are in lower case, paths are absolute, and what a
 * file may leave out without a default is NULL. */
typedef struct {
  EntryKind kind;
  char *name;
  bool by_default; /* it is chosen unless the command line names others */
} StudyEntry;

typedef struct {
  GStrv common;
  GStrv gcc; /* in their place */
} StudyFlags;

typedef struct {
  StudyEntry entry;
  char *source, *stable;
  GStrv inputs;
  StudyFlags flags;
  bool corpus;
} Kernel;

typedef struct {
  StudyEntry entry;
  char *generator, *values; /* exactly one is set */
  unsigned count;
} Input;

typedef struct {
  StudyEntry entry;
  StudyFlags flags;
  char *pair, *mechanism;
  GStrv includes;
  bool ablation;
} Configuration;

typedef struct {
  StudyEntry entry;
  char *processor;
  StudyFlags flags;
  GStrv emulator;
  bool fma;
} Target;

typedef struct {
  GPtrArray *entries[KIND_COUNT]; /* in the order of the files */
} Study;

/* The installed study, amended by `files` (may be NULL) in order. Every name that an entry mentions
 * exists. */
Study *study_load(char *const *files, GError **error);
void study_free(Study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_free)

/* Borrows the entry of that kind. `name` may be in any case. Fails, listing what there is, if the
 * study lacks it. */
const void *study_find(const Study *study, EntryKind kind, const char *name, GError **error);

/* Its name and keys, as records keep them. */
json_t *study_entry_to_json(const StudyEntry *entry);

/* The text of a file that a person wrote, without a byte order mark. */
char *read_users_text(const char *path, GError **error);
