#include "number.h"

static Number leading, linear, half, one, four, point, value, integral;
void (*integrand)(Number *result, const Number *x);

__attribute__((noinline)) static void multiply_add(Number *result, const Number *x, const Number *y,
                                                   const Number *z) {
  MUL(*result, *x, *y);
  ADD(*result, *result, *z);
}

static void parabola(Number *result, const Number *x) {
  multiply_add(result, x, &leading, &linear);
  multiply_add(result, result, x, &one);
}

__attribute__((noinline)) static void simpson(Number *result, const Number *left,
                                              const Number *width) {
  integrand(result, left);
  ADD(point, *left, *width);
  integrand(&value, &point);
  ADD(*result, *result, value);
  multiply_add(&point, &half, width, left);
  integrand(&value, &point);
  multiply_add(&value, &four, &value, result);
  MUL(*result, value, *width);
}

void set_up(void) {
  integrand = parabola;
  start(&leading, 0.3);
  start(&linear, 0.7);
  start(&half, 0.5);
  start(&one, 1);
  start(&four, 4);
  start(&point, 0);
  start(&value, 0);
}

void step(void) {
  LOCAL(left, 0);
  LOCAL(piece, 0);
  Number width;
  start_sample(&width, 1);
  mpfr_div_ui(width.x, width.x, CALL_STEPS, NEAREST);
  start(&integral, 0);
  for (int i = 0; i < CALL_STEPS; i++) {
    mpfr_mul_si(left.x, width.x, i, NEAREST);
    simpson(&piece, &left, &width);
    ADD(integral, integral, piece);
  }
  mpfr_div_ui(integral.x, integral.x, 6, NEAREST);
}
