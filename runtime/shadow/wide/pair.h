/* Double-double arithmetic on finite numbers. To keep chains short, only sums that may cancel are
 * normalized: elsewhere the low word may be a few units in the last place of the high one. */
#pragma once

#include "abi/shadow.h"

#include <math.h>

typedef BmoaPair Pair;

static inline Pair pair_of(double x) {
  return (Pair){x, 0};
}

/* By a power of two, or its negative. */
static inline Pair pair_scale(Pair x, double factor) {
  return (Pair){x.high * factor, x.low * factor};
}

static inline Pair exact_sum(double a, double b) {
  double sum = a + b;
  double from_b = sum - a;
  return (Pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

static inline Pair exact_product(double a, double b) {
  return (Pair){a * b, fma(a, b, -(a * b))};
}

/* |y| must be well below |x|. */
static inline Pair add_smaller(Pair x, Pair y) {
  double sum = x.high + y.high;
  return (Pair){sum, (y.high - (sum - x.high)) + (x.low + y.low)};
}

static inline Pair pair_add(Pair x, Pair y) {
  Pair sum = exact_sum(x.high, y.high);
  return add_smaller(pair_of(sum.high), pair_of(sum.low + (x.low + y.low)));
}

static inline Pair pair_sub(Pair x, Pair y) {
  return pair_add(x, pair_scale(y, -1));
}

static inline Pair pair_mul(Pair x, Pair y) {
  Pair product = exact_product(x.high, y.high);
  return (Pair){product.high, fma(x.low, y.high, fma(x.high, y.low, product.low))};
}

static inline Pair pair_div(Pair x, Pair y) {
  double quotient = x.high / y.high;
  double rest = fma(-quotient, y.low, fma(-quotient, y.high, x.high) + x.low);
  return (Pair){quotient, rest * (1 / y.high)};
}

static inline Pair pair_sqrt(Pair x) {
  double root = sqrt(x.high);
  return (Pair){root, (fma(-root, root, x.high) + x.low) / (root + root)};
}
