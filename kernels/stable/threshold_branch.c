/* The compensated balance of weights, with the branches that rounded scores take. */
#include "stable/compensated.h"

real kernel(size_t n, const real *x, const real *y) {
  Compensated total = {0};
  for (size_t i = 0; i < n; i++)
    compensated_add(&total, x[i] * y[i] - 1 > 0 ? y[i] : -y[i]);
  return compensated_value(total);
}
