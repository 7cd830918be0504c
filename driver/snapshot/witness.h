/* An input on which two runs differ, and both results: {"input": {NAME: text}, "input_number",
 * "place", "ref", "cur"}. */
#pragma once

#include "execute/calls.h"

/* `before` is what a snapshot remembers, and `after` a call of TASK_DESCRIBE on the same input. */
json_t *witness_of_change(const Outcome *before, const Call *after);
/* Both are calls of TASK_DESCRIBE. */
json_t *witness_of_twins(const Call *scalar, const Call *simd);

bool outcomes_agree(const Outcome *left, const Outcome *right);
/* Whether the values that they keep differ, so that a witness can show both. */
bool outcomes_show_difference(const Outcome *left, const Outcome *right);
