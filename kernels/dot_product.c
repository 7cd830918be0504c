/* The sum of x * y. */
#include "kernel.h"

real kernel(size_t n, const real *x, const real *y) {
  real sum = 0;
  for (size_t i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}
