/* The keys of a study file's sections, and the fields that they set. */
#pragma once

#include "matrix/study.h"

extern const char *const entry_kind_names[KIND_COUNT + 1];

/* With its defaults. */
StudyEntry *entry_new(EntryKind kind, const char *name);
void entry_free(StudyEntry *entry);

/* `folder` is where relative paths start. */
bool entry_set(StudyEntry *entry, const char *key, const char *text, const char *folder,
               GError **error);

/* The words of `text`, in lower case. */
GStrv names_in(const char *text);
