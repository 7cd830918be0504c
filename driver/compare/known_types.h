/* The types in binary files, as the comparator remembers them from a reference run. A tolerance
 * needs them in comparisons that have no reference. */
#pragma once

#include "compare/changes.h"

typedef struct FileTypes FileTypes;

/* Maps escaped paths to FileTypes. */
GHashTable *known_types_new(void);
/* {"PATH": {"size": BYTES, "runs": [[FIRST POSITION, STRIDE, COUNT, BmoaType]...]}} */
json_t *known_types_to_json(GHashTable *types);
void known_types_from_json(GHashTable *types, const json_t *json);

/* Those of a pair whose files both have the remembered size, or NULL. */
const FileTypes *known_types_of(const Comparator *comparator, const FilePair *pair);
/* The type of the value that holds the byte at `*position`, which moves to its start. */
BmoaType known_type_at(const FileTypes *types, size_t *position);
/* The first changed byte from `offset` on that is in no value within the tolerance. */
size_t next_untolerated_byte(const Walk *walk, const FilePair *pair, size_t offset);
