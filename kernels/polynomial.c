/* Horner's rule on the coefficients x, at a point so near 1 that all of them count. */
#include "kernel.h"

real kernel(size_t n, const real *x, const real *y) {
  (void)y;
  const real point = 1 - (real)0x1p-12;
  real value = 0;
  for (size_t i = 0; i < n; i++)
    value = value * point + x[i];
  return value;
}
