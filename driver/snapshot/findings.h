/* What a gate has to say about a function, as JSON. */
#pragma once

#include "snapshot/gate.h"

/* {"kind", "function", "symbol", "source", "file", "line", "blocking", "mechanism", "mechanisms",
 *  "lines", "counts": {NAME: {"ref", "cur"}}} */
json_t *finding_new(const char *kind, const Pair *pair);

/* NULL unless the compiler fused operations that the source told it to keep apart. */
json_t *finding_of_pragma(const Pair *pair);
/* Adds "settings" and a unified "diff". */
json_t *finding_of_drift(const Gate *gate, const Pair *pair, GError **error);
