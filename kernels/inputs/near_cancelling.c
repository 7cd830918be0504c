/* Neighbours that share a weight, and cancel but for less than 1 in a million. */
#include "family.h"

void generate(size_t n, real *x, real *y) {
  for (size_t i = 0; i < n; i++) {
    if (i % 2 == 0) {
      x[i] = (real)random_binade(19, 21);
      y[i] = (real)random_between(0.5, 1.5);
    } else {
      x[i] = (real)(random_between(-0.5, 0.5) - x[i - 1]);
      y[i] = y[i - 1];
    }
  }
}
