/* How far apart two values are, and whether that matters. Pure functions. */
#pragma once

#include "compare/value.h"

/* A difference within any one of these is tolerated. All zero: exact bits. */
typedef struct {
  double absolute, relative;
  guint64 ulps;
} Tolerance;

typedef enum {
  MISMATCH_NONE,
  MISMATCH_NAN,
  MISMATCH_INFINITY,
  MISMATCH_SIGNED_ZERO,
  MISMATCH_MISSING,
  MISMATCH_COUNT
} Mismatch;

typedef struct {
  bool differs; /* in its bits; but compilers promise no bits of a NaN, so all NaNs are alike */
  Mismatch mismatch;
  long double absolute; /* NaN unless both values are finite */
  long double relative; /* to the first value: infinite if that is zero */
  gint64 ulps;          /* negative unless both are finite floating-point values of one type */
} Difference;

Difference difference_between(Value base, Value changed);
bool is_tolerated(const Difference *difference, Tolerance tolerance);
/* NULL for MISMATCH_NONE. */
const char *mismatch_name(Mismatch mismatch);
