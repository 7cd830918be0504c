/* What the code of two runs shows: rewrites in the trail, and instructions. */
#pragma once

#include "compare/attribution.h"
#include "switches/side.h"

typedef struct {
  const Trial *trial;
  const GPtrArray *symbols; /* globs of those that count, or NULL for all */
} CodeSample;

/* For a pair that differs in `toggle`. Disassembles only if the trail shows nothing. */
bool code_evidence_of(const Catalog *catalog, const Side *side, const Toggle *toggle,
                      const CodeSample *without, const CodeSample *with, CodeEvidence *code,
                      GError **error);

/* For records: {"SYMBOL": {"base": COUNTS, "changed": COUNTS}} over the functions of `units`.
 * A static function's namesakes are "SYMBOL (2)" and so on. */
json_t *code_by_function(const Side *side, const bool *units, const Trial *base,
                         const Trial *changed, GError **error);
