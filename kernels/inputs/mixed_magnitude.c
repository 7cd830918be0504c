/* Values near 1. Among them are huge ones, which the second half takes back. */
#include "family.h"

enum { HUGE_ONE_IN = 32 };

void generate(size_t n, real *x, real *y) {
  for (size_t i = 0; i < n; i++) {
    x[i] = (real)random_between(0.5, 1.5);
    y[i] = (real)random_between(0.5, 1.5);
  }
  for (size_t i = 0; i < n / 2; i++) {
    if (random_integer(1, HUGE_ONE_IN) == 1) {
      x[i] = (real)random_binade(24, 26);
      x[n - 1 - i] = -x[i];
    }
  }
}
