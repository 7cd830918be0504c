/* The compensated sum of x. */
#include "stable/compensated.h"

real kernel(size_t n, const real *x, const real *y) {
  (void)y;
  Compensated total = {0};
  for (size_t i = 0; i < n; i++)
    compensated_add(&total, x[i]);
  return compensated_value(total);
}
