/* Prints a family's values for BMOA_SEED and BMOA_COUNT, one x and y on a line. */
#include "family.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t state;

/* SplitMix64, cut to the 53 bits of a double from 0 up to 1. */
static double random_fraction(void) {
  uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return (double)((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}

double random_between(double low, double high) {
  return low + (high - low) * random_fraction();
}

int random_integer(int low, int high) {
  return low + (int)(((double)high - low + 1) * random_fraction());
}

double random_binade(int low, int high) {
  /* A statement for each draw, since compilers evaluate arguments in different orders. */
  int exponent = random_integer(low, high);
  double size = ldexp(random_between(1, 2), exponent);
  return random_integer(0, 1) ? size : -size;
}

static uint64_t setting(const char *name) {
  const char *text = getenv(name);
  return text ? strtoull(text, NULL, 10) : 0;
}

int main(void) {
  state = setting("BMOA_SEED");
  size_t count = setting("BMOA_COUNT");
  real *x = calloc(2 * count, sizeof(real));
  if (!x)
    return EXIT_FAILURE;
  generate(count, x, x + count);
  for (size_t i = 0; i < count; i++)
    printf("%a %a\n", (double)x[i], (double)x[count + i]);
  free(x);
  return 0;
}
