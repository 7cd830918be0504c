/* Adds the weights whose score x * y is above 1, and subtracts the others. */
#include "kernel.h"

real kernel(size_t n, const real *x, const real *y) {
  real balance = 0;
  for (size_t i = 0; i < n; i++) {
    real margin = x[i] * y[i] - 1;
    if (margin > 0)
      balance += y[i];
    else
      balance -= y[i];
  }
  return balance;
}
