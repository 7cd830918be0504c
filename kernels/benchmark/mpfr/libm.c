#include "number.h"

static Number points[SAMPLES], values[SAMPLES];

void set_up(void) {
  for (int i = 0; i < SAMPLES; i++) {
    start_sample(&points[i], i);
    start_sample(&values[i], i / 101);
    MUL(points[i], points[i], values[i]);
    mpfr_mul_ui(points[i].x, points[i].x, 3, NEAREST);
  }
}

void step(void) {
  LOCAL(power, 1.4);
  LOCAL(a, 0);
  LOCAL(b, 0);
  for (int i = 0; i < SAMPLES; i++) {
    mpfr_srcptr t = points[i].x;
    mpfr_neg(a.x, t, NEAREST);
    mpfr_exp(a.x, a.x, NEAREST);
    mpfr_sin(b.x, t, NEAREST);
    MUL(values[i], a, b);
    mpfr_log(a.x, t, NEAREST);
    mpfr_cos(b.x, t, NEAREST);
    MUL(a, a, b);
    ADD(values[i], values[i], a);
    mpfr_pow(a.x, t, power.x, NEAREST);
    ADD(values[i], values[i], a);
  }
}
