/* The types in binary files, as the comparator remembers them from a reference run. A tolerance
 * needs them in comparisons that have no reference. They are kept as JSON, sorted by position:
 *
 *   "PATH": {"size": BYTES, "runs": [[FIRST POSITION, STRIDE, COUNT, BmoaType]...]} */
#pragma once

#include "compare/changes.h"

/* The runs of a pair whose files both have the remembered size, or NULL. */
const json_t *known_types_of(const Comparator *comparator, const FilePair *pair);
/* The type of the value that holds the byte at `*position`, which moves to its start. */
BmoaType known_type_at(const json_t *runs, size_t *position);
/* The first changed byte from `offset` on that is in no value within the tolerance. */
size_t next_untolerated_byte(const Walk *walk, const FilePair *pair, size_t offset);
