/* Ways to round that agree on nearly all values, so that inputs seldom tell them apart. */
#pragma once

#include "support/base.h"

typedef enum { TO_EVEN, DOWNWARDS, UPWARDS, TO_ZERO, TO_AWAY, DIRECTIONS } Direction;

/* A set: a bit for each Direction in which a number becomes an integer, and above those a digest of
 * the math routines that are called. */
typedef guint64 Roundings;

static inline Roundings roundings_to_integer(Direction direction) {
  return 1U << direction;
}

/* None unless `symbol` is of the math library. */
Roundings roundings_of_routine(const char *symbol);
/* Routines are counted once if each comes in only one of the two. */
Roundings roundings_join(Roundings a, Roundings b);
