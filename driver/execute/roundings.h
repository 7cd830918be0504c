/* Ways to round that agree on nearly all values, so that inputs seldom tell them apart. */
#pragma once

#include "support/base.h"

typedef enum { TO_EVEN, DOWNWARDS, UPWARDS, TO_ZERO, TO_AWAY, DIRECTIONS } Direction;

/* A set: a bit for each Direction in which a number becomes an integer, then these two. */
typedef guint64 Roundings;
enum {
  ROUNDS_SUMS = 1 << DIRECTIONS,       /* a sum of integers in floats is exact until it is huge */
  FIRST_ROUTINE_BIT = ROUNDS_SUMS << 1 /* from here on, a digest of the math routines */
};

static inline Roundings roundings_to_integer(Direction direction) {
  return 1U << direction;
}

/* None unless `symbol` is of the math library. */
Roundings roundings_of_routine(const char *symbol);
/* Routines are counted once if each comes in only one of the two. */
Roundings roundings_join(Roundings a, Roundings b);
