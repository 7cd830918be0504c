/* Adds neighbouring products first. Where they cancel, what remains shows whether one was rounded.
 */
#include "kernel.h"

real kernel(size_t n, const real *x, const real *y) {
  real sum = 0;
  for (size_t i = 0; i + 1 < n; i += 2)
    sum += x[i] * y[i] + x[i + 1] * y[i + 1];
  return sum;
}
