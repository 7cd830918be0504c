/* The compensated sum of neighbouring rounded products. */
#include "stable/compensated.h"

real kernel(size_t n, const real *x, const real *y) {
  Compensated total = {0};
  for (size_t i = 0; i + 1 < n; i += 2)
    compensated_add(&total, x[i] * y[i] + x[i + 1] * y[i + 1]);
  return compensated_value(total);
}
