/* Values between -1 and 1. */
#include "family.h"

void generate(size_t n, real *x, real *y) {
  for (size_t i = 0; i < n; i++) {
    x[i] = (real)random_between(-1, 1);
    y[i] = (real)random_between(0.5, 1.5);
  }
}
