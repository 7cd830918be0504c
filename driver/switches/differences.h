/* The source lines whose floating-point instructions differ between two listings of a unit. */
#pragma once

#include "switches/authors.h"

typedef struct {
  const Frame *frame;
  const char *before, *after; /* interned, such as "2 vaddsd, vmulsd" */
} LineDifference;

/* Of LineDifference. `with_calls` counts the calls of the unit's own functions too. */
GArray *differences_between(const Workpiece *piece, const Listing *before, const Listing *after, bool with_calls);
