/* The kernels as one would write them for MPFR by hand: limbs beside their numbers, temporaries
 * and constants set up once, results in place. */
#pragma once

#include "../benchmark.h"

#include <mpfr.h>

enum { PRECISION = 300 };
#define NEAREST MPFR_RNDN

typedef struct {
  mpfr_t x;
  mp_limb_t limbs[(PRECISION + GMP_NUMB_BITS - 1) / GMP_NUMB_BITS];
} Number;

static inline void start(Number *number, double value) {
  mpfr_custom_init_set(number->x, MPFR_ZERO_KIND, 0, PRECISION, number->limbs);
  mpfr_set_d(number->x, value, NEAREST);
}

static inline void start_sample(Number *number, int index) {
  start(number, index % 101 + 50);
  mpfr_div_ui(number->x, number->x, 101, NEAREST);
}

#define LOCAL(name, value)                                                                         \
  Number name;                                                                                     \
  start(&(name), value)

#define ADD(result, a, b) mpfr_add((result).x, (a).x, (b).x, NEAREST)
#define SUB(result, a, b) mpfr_sub((result).x, (a).x, (b).x, NEAREST)
#define MUL(result, a, b) mpfr_mul((result).x, (a).x, (b).x, NEAREST)
#define DIV(result, a, b) mpfr_div((result).x, (a).x, (b).x, NEAREST)
