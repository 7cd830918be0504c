/* MPFR numbers with inline limbs, the same on the stack and in shadow memory. */
#pragma once

#include "shadow/shadow.h"

#include <string.h>

/* With the default 300 bits, one cache line. */
struct BmoaNumber {
  uint64_t tag; /* in shadow memory: the native bits */
  mpfr_exp_t exponent;
  mpfr_sign_t sign;
  uint8_t type; /* in shadow memory: the native BmoaType, or none if the cell is empty */
  uint8_t spoiled;
  mp_limb_t limbs[];
};

enum { NUMBER_GRANULE = 32, USUAL_LIMBS = 5 };

#define UNROLLED _Pragma("GCC unroll 8")

static inline size_t limb_count(void) {
  return ((size_t)shadow_precision - 1) / GMP_NUMB_BITS + 1;
}
static inline bool has_usual_limbs(void) {
  return __builtin_expect(limb_count() == USUAL_LIMBS, true);
}

/* An mpfr_t that shares the number's limbs. */
static inline __mpfr_struct number_view(const BmoaNumber *number) {
  return (__mpfr_struct){shadow_precision, number->sign, number->exponent,
                         (mp_limb_t *)number->limbs};
}

/* A view to compute into; number_finish completes the number. */
static inline __mpfr_struct number_start(BmoaNumber *number) {
  return (__mpfr_struct){shadow_precision, 1, __MPFR_EXP_NAN, number->limbs};
}

static inline void number_finish(BmoaNumber *number, mpfr_srcptr view, unsigned spoiled) {
  number->exponent = view->_mpfr_exp;
  number->sign = view->_mpfr_sign;
  number->spoiled = spoiled;
}

/* Field by field and limb by limb, as they were just written: wider loads would stall. */
static inline void number_copy(BmoaNumber *to, const BmoaNumber *from) {
  to->exponent = from->exponent;
  to->sign = from->sign;
  to->spoiled = from->spoiled;
  volatile mp_limb_t *limbs = to->limbs;
  if (has_usual_limbs()) {
    UNROLLED for (size_t i = 0; i < USUAL_LIMBS; i++) limbs[i] = from->limbs[i];
  } else {
    for (size_t i = 0, count = limb_count(); i < count; i++)
      limbs[i] = from->limbs[i];
  }
}
