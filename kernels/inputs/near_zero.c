/* Denominators of either sign from 1e-9 to 1e-3. */
#include "family.h"

void generate(size_t n, real *x, real *y) {
  for (size_t i = 0; i < n; i++) {
    x[i] = (real)random_binade(-30, -11);
    y[i] = (real)random_between(0.5, 1.5);
  }
}
