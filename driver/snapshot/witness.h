/* An input on which two runs differ, and both results: {"input": {NAME: text}, "input_number",
 * "place", "ref", "cur"}. */
#pragma once

#include "execute/calls.h"

/* `now` has repeated the inputs of `before`. `changed` holds the indices (of guint) of the outcomes
 * that are known to differ; if it is empty, only the parities do. Returns a JSON null if no old
 * value can be worked out. */
json_t *witness_of_change(const Behaviour *before, const Call *now, const GArray *changed,
                          GError **error);
/* Both are calls of TASK_DESCRIBE. */
json_t *witness_of_twins(const Call *scalar, const Call *simd, GError **error);

bool outcomes_agree(const Outcome *left, const Outcome *right);
