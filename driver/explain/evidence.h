/* What corroborates a record and lets a reader see its subject: code counts, rewrites, source. */
#pragma once

#include "explain/analysis.h"

/* Sets evidence.machine_code: both variants' counts for each function of the suspects. */
bool add_machine_evidence(const Analysis *analysis, json_t *record, const Trial *base,
                          const Trial *changed, GError **error);

/* The entries of the pass trail on a culprit, as a new array. */
json_t *rewrites_of(const Analysis *analysis, const Function *function, GError **error);

/* The function's text, as an array of {"line", "text"}. */
json_t *source_of(const Function *function);

/* For a library's function, where the user's code calls for it: {"function", "file", "line"}s. */
json_t *instantiations_of(const Analysis *analysis, const Function *function);
