#include "compare/metrics.h"

#include <math.h>

static Mismatch mismatch_between(Value a, Value b) {
  if (a.type == BMOA_TYPE_NONE || b.type == BMOA_TYPE_NONE)
    return MISMATCH_MISSING;
  BmoaClass x = value_class(a);
  BmoaClass y = value_class(b);
  if (x == BMOA_NAN || y == BMOA_NAN)
    return x == y ? MISMATCH_NONE : MISMATCH_NAN;
  bool signs_differ = value_is_negative(a) != value_is_negative(b);
  if (x == BMOA_INFINITE || y == BMOA_INFINITE)
    return x != y || signs_differ ? MISMATCH_INFINITY : MISMATCH_NONE;
  return x == BMOA_ZERO && y == BMOA_ZERO && signs_differ ? MISMATCH_SIGNED_ZERO : MISMATCH_NONE;
}

static long double distance(Value a, Value b) {
  if (a.type != BMOA_TYPE_QUAD && b.type != BMOA_TYPE_QUAD)
    return fabsl(value_approximate(a) - value_approximate(b));
  MPFR_DECL_INIT(x, VALUE_PRECISION);
  MPFR_DECL_INIT(y, VALUE_PRECISION);
  value_to_mpfr(x, a);
  value_to_mpfr(y, b);
  mpfr_sub(x, x, y, MPFR_RNDN);
  return fabsl(mpfr_get_ld(x, MPFR_RNDA));
}

Difference difference_between(Value base, Value changed) {
  Difference difference = {.mismatch = mismatch_between(base, changed), .ulps = -1};
  difference.differs = difference.mismatch != MISMATCH_NONE;
  if (!value_is_finite(base) || !value_is_finite(changed)) {
    difference.absolute = difference.relative = NAN;
    return difference;
  }
  difference.absolute = distance(base, changed);
  if (difference.absolute > 0) {
    difference.differs = true;
    difference.relative = difference.absolute / fabsl(value_approximate(base));
  }
  if (base.type == changed.type && !bmoa_is_integer(base.type))
    difference.ulps = (gint64)value_steps_between(base, changed);
  return difference;
}

bool is_tolerated(const Difference *difference, Tolerance tolerance) {
  return (tolerance.absolute > 0 && difference->absolute <= tolerance.absolute) ||
         (tolerance.relative > 0 && difference->relative <= tolerance.relative) ||
         (tolerance.ulps > 0 && difference->ulps >= 0 &&
          (guint64)difference->ulps <= tolerance.ulps);
}

const char *mismatch_name(Mismatch mismatch) {
  static const char *const names[] = {NULL, "nan", "infinity", "signed-zero", "missing"};
  return names[mismatch];
}
