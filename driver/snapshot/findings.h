/* What a gate has to say about a function, as JSON. */
#pragma once

#include "snapshot/ruling.h"

/* {"kind", "function", "symbol", "source", "file", "line", "blocking", "mechanism", "mechanisms",
 *  "lines", "counts": {NAME: {"ref", "cur"}}} */
json_t *finding_new(const char *kind, const Pair *pair);

/* NULL unless the compiler fused operations that the source told it to keep apart. */
json_t *finding_of_pragma(const Gate *gate, const Pair *pair);
/* Adds "note", and does not block. */
json_t *finding_of_harmless(const Pair *pair, const char *note);
/* Adds "quotes" of the first lines, the "change", "settings", a unified "diff", and either a
 * "witness" or why it is "unconfirmed". If a caller was run for it, that is its "through". */
json_t *finding_of_drift(const Gate *gate, const Pair *pair, const Ruling *ruling, GError **error);
/* About the SIMD function, with the other as its "twin". NULL if `answer` says that they agree. */
json_t *finding_of_twins(const Gate *gate, Twins twins, const json_t *answer);
