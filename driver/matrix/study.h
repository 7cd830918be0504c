/* Study files: kernels, input families, configurations and targets, as data. */
#pragma once

#include "support/base.h"

#define STUDY_FOLDER "share/bmoa/kernels"
#define STRICT_CONFIGURATION "strict"

enum { MAX_INPUT_COUNT = 1000000 };

/* The installed study, amended by `files` (may be NULL) in order:
 *
 *   {"kernel" | "input" | "configuration" | "target": {NAME: {"name": NAME, KEY: value}}}
 *
 * Names are in lower case, paths are absolute, and flags and lists of names are arrays. Defaults
 * are filled in, and every name that an entry mentions exists. */
json_t *study_load(char *const *files, GError **error);

/* Borrowed. `name` may be in any case. Fails, listing what there is, if the study lacks it. */
json_t *study_find(const json_t *study, const char *kind, const char *name, GError **error);

/* Whether the array at `key` holds `name`. */
bool study_lists(const json_t *entry, const char *key, const char *name);

/* The text of a file that a person wrote, without a byte order mark. */
char *read_users_text(const char *path, GError **error);
