/* The source lines whose floating-point instructions differ between two listings of a unit. */
#pragma once

#include "switches/authors.h"

typedef struct {
  const Site *site;           /* one of its instructions */
  const char *before, *after; /* interned, such as "2 vaddsd, vmulsd" */
  bool in_division;           /* products or estimates take the place of divisions */
  bool in_functions;          /* they call other math functions, or only one takes a root */
  bool loses_calls;           /* fewer calls of math functions are left */
} LineDifference;

/* Of LineDifference. `with_calls` counts the calls of the unit's own functions too. */
GArray *differences_between(const Workpiece *piece, const Listing *before, const Listing *after,
                            bool with_calls);
