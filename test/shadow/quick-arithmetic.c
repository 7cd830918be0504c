// The runtime's own sums and products must be MPFR's, bit for bit. Long runs of equal bits make
// ties, carries and cancellation common.
// RUN: %clang -O1 -I%root/runtime %s -o %t -lmpfr -lgmp
// RUN: %t
#include "shadow/mpfr/quick.h"
#include <stdio.h>
#include <stdlib.h>

mpfr_prec_t shadow_precision;
static gmp_randstate_t state;

static __mpfr_struct draw(BmoaNumber *number) {
  mpz_t bits;
  mpz_init(bits);
  mp_bitcnt_t length = rand() % 2 ? shadow_precision : 1 + rand() % shadow_precision;
  (rand() % 2 ? mpz_rrandomb : mpz_urandomb)(bits, state, length);
  __mpfr_struct view = number_start(number);
  mpfr_set_z_2exp(&view, bits, rand() % (rand() % 2 ? 3 : 70) - (long)length, MPFR_RNDN);
  mpfr_setsign(&view, &view, rand() % 2, MPFR_RNDN);
  number_finish(number, &view, 0);
  mpz_clear(bits);
  return view;
}

int main(void) {
  enum { ROUNDS = 300000 };
  bool (*quick[])(BmoaNumber *, const BmoaNumber *, const BmoaNumber *) = {quick_add, quick_sub, quick_mul};
  int (*plain[])(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) = {mpfr_add, mpfr_sub, mpfr_mul};
  BmoaNumber *x = malloc(64), *y = malloc(64), *found = malloc(64), *wanted = malloc(64);
  gmp_randinit_default(state);
  srand(1);
  int taken = 0;
  for (int round = 0; round < ROUNDS; round++) {
    shadow_precision = rand() % 2 ? 300 : 257 + rand() % 64;
    __mpfr_struct a = draw(x), b = draw(y), exact = number_start(wanted);
    if (!quick[round % 3](found, x, y))
      continue;
    taken++;
    plain[round % 3](&exact, &a, &b, MPFR_RNDN);
    __mpfr_struct view = number_view(found);
    if (!mpfr_equal_p(&view, &exact)) {
      mpfr_printf("operation %d on %Ra and %Ra gives %Ra, not %Ra\n", round % 3, &a, &b, &view, &exact);
      return 1;
    }
  }
  return taken < ROUNDS / 2;
}
