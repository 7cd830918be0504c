/* Values of either sign over 36 decades. */
#include "family.h"

void generate(size_t n, real *x, real *y) {
  for (size_t i = 0; i < n; i++) {
    x[i] = (real)random_binade(-60, 60);
    y[i] = (real)random_between(0.5, 1.5);
  }
}
