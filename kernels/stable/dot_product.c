/* The compensated sum of the rounded products x * y. */
#include "stable/compensated.h"

real kernel(size_t n, const real *x, const real *y) {
  Compensated total = {0};
  for (size_t i = 0; i < n; i++)
    compensated_add(&total, x[i] * y[i]);
  return compensated_value(total);
}
