/* Two functions that must agree bit for bit, such as scalar code and its SIMD version. */
#pragma once

#include "execute/calls.h"
#include "snapshot/format.h"

typedef struct {
  const Snapshot *scalar, *simd; /* fresh */
} Twins;

/* Whether `pattern` has the form NAME=NAME, where both or neither has one `*`. */
bool twins_check_pattern(const char *pattern, GError **error);
/* Adds to an array of Twins those among `fresh` that the pattern names. Returns how many it names.
 */
guint twins_find(GArray *twins, const char *pattern, const GPtrArray *fresh);

/* {"tried"} if they agree, {"unconfirmed": why} if they cannot be compared, and otherwise
 * {"witness", "lines"}. */
json_t *twins_compare(Store *store, Twins twins, GError **error);

/* Of {"file", "line"}: where `simd`, and then where `scalar`, first computes what the other does
 * not. Both are traced calls of TASK_DESCRIBE. */
json_t *twins_parting_lines(const Call *scalar, const Call *simd);
