/* Simpson's rule on small functions that are called, one of them through a pointer. */
#include "benchmark.h"

real integral;
real (*integrand)(real);

__attribute__((noinline)) real multiply_add(real x, real y, real z) {
  return x * y + z;
}

static real parabola(real x) {
  return multiply_add(multiply_add(x, (real)0.3, (real)0.7), x, 1);
}

__attribute__((noinline)) real simpson(real left, real width) {
  real ends = integrand(left) + integrand(left + width);
  return multiply_add(4, integrand(multiply_add((real)0.5, width, left)), ends) * width;
}

void set_up(void) {
  integrand = parabola;
}

void step(void) {
  real width = sample(1) / CALL_STEPS;
  real sum = 0;
  for (int i = 0; i < CALL_STEPS; i++)
    sum += simpson((real)i * width, width);
  integral = sum / 6;
}
