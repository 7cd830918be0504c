/* Values whose product with their weight is within a few units in the last place of 1. */
#include "family.h"

#include <float.h>

void generate(size_t n, real *x, real *y) {
  const double unit = sizeof(real) == sizeof(float) ? FLT_EPSILON : DBL_EPSILON;
  for (size_t i = 0; i < n; i++) {
    y[i] = (real)random_between(0.5, 1.5);
    x[i] = (real)((1 + random_integer(-2, 2) * unit) / y[i]);
  }
}
