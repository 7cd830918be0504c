/* Sums and products at the default precision, with the very results of MPFR. With the number of
 * limbs fixed they take half as long, which pays for moving shadows about. Each function returns
 * false, and leaves the case to MPFR, unless it is a common one. */
#pragma once

#include "shadow/mpfr/number.h"

/* A significand above one guard limb. */
enum { QUICK_WIDTH = USUAL_LIMBS + 1, QUICK_EXPONENT_LIMIT = 1 << 28 };

/* Zeros, infinities and NaN have exponents far out. */
static inline bool quick_takes(const BmoaNumber *x, const BmoaNumber *y) {
  return has_usual_limbs() && shadow_precision % GMP_NUMB_BITS != 0 &&
         ((uint64_t)x->exponent + QUICK_EXPONENT_LIMIT) < 2UL * QUICK_EXPONENT_LIMIT &&
         ((uint64_t)y->exponent + QUICK_EXPONENT_LIMIT) < 2UL * QUICK_EXPONENT_LIMIT;
}

/* The upper limb of (high, low) << shift, for a shift from 0 to 63. */
static inline mp_limb_t shifted_left(mp_limb_t high, mp_limb_t low, unsigned shift) {
  return high << shift | low >> 1 >> (GMP_NUMB_BITS - 1 - shift);
}

/* A limb of the significand, with its guard limb, shifted right by 1 to 63 bits. */
static inline mp_limb_t shifted_right(const BmoaNumber *x, int index, unsigned shift) {
  return (index < USUAL_LIMBS ? x->limbs[index] << (GMP_NUMB_BITS - shift) : 0) |
         (index > 0 ? x->limbs[index - 1] >> shift : 0);
}

static inline bool add_with_carry(mp_limb_t *sum, mp_limb_t a, mp_limb_t b, bool carry) {
  bool first = __builtin_add_overflow(a, b, sum);
  return first | __builtin_add_overflow(*sum, carry, sum);
}

/* Shifts the leading one to the top and rounds to nearest, ties to even. `sticky` tells whether
 * anything lies below the guard limb. */
static inline bool quick_round(BmoaNumber *result, const mp_limb_t wide[QUICK_WIDTH], bool sticky,
                               mpfr_exp_t exponent) {
  if (wide[USUAL_LIMBS] == 0)
    return false;
  unsigned shift = __builtin_clzl(wide[USUAL_LIMBS]);
  mp_limb_t unit = (mp_limb_t)1 << -shadow_precision % (unsigned long)GMP_NUMB_BITS;
  mp_limb_t last = shifted_left(wide[1], wide[0], shift);
  bool breaks_tie = sticky | (wide[0] << shift != 0) | ((last & unit) != 0);
  if (__builtin_add_overflow(last, unit / 2 - 1 + breaks_tie, &last))
    return false;
  result->limbs[0] = last & -unit;
  UNROLLED for (int i = 1; i < USUAL_LIMBS; i++) result->limbs[i] =
      shifted_left(wide[i + 1], wide[i], shift);
  result->exponent = exponent - shift;
  return true;
}

static inline bool lower_limbs_are_zero(const mp_limb_t limbs[USUAL_LIMBS]) {
  return limbs[0] == 0 && mpn_zero_p(limbs + 1, USUAL_LIMBS - 2);
}

static inline bool quick_mul(BmoaNumber *result, const BmoaNumber *x, const BmoaNumber *y) {
  if (!quick_takes(x, y))
    return false;
  mp_limb_t product[2 * USUAL_LIMBS];
  mp_limb_t *upper = product + USUAL_LIMBS - 1;
  bool sticky = false;
  /* Constants and inputs fill one limb. */
  if (lower_limbs_are_zero(x->limbs)) {
    upper[USUAL_LIMBS] = mpn_mul_1(upper, y->limbs, USUAL_LIMBS, x->limbs[USUAL_LIMBS - 1]);
  } else if (lower_limbs_are_zero(y->limbs)) {
    upper[USUAL_LIMBS] = mpn_mul_1(upper, x->limbs, USUAL_LIMBS, y->limbs[USUAL_LIMBS - 1]);
  } else {
    mpn_mul_n(product, x->limbs, y->limbs, USUAL_LIMBS);
    sticky = !lower_limbs_are_zero(product);
  }
  result->sign = x->sign * y->sign;
  return quick_round(result, upper, sticky, x->exponent + y->exponent);
}

/* x + y_sign * |y|. Both are shifted right by one bit more than it takes to align them, so that the
 * sum has room for its carry, and the guard limb keeps it exact. */
static inline bool quick_sum(BmoaNumber *result, const BmoaNumber *x, const BmoaNumber *y,
                             mpfr_sign_t y_sign) {
  if (!quick_takes(x, y))
    return false;
  bool swap = x->exponent == y->exponent ? x->limbs[USUAL_LIMBS - 1] < y->limbs[USUAL_LIMBS - 1]
                                         : x->exponent < y->exponent;
  const BmoaNumber *larger = swap ? y : x;
  const BmoaNumber *smaller = swap ? x : y;
  mpfr_exp_t distance = larger->exponent - smaller->exponent + 1;
  if (distance >= GMP_NUMB_BITS)
    return false;

  mp_limb_t subtract = -(mp_limb_t)(x->sign != y_sign);
  mp_limb_t wide[QUICK_WIDTH];
  bool carry = subtract;
  UNROLLED for (int i = 0; i < QUICK_WIDTH; i++) wide[i] =
      subtract ^ shifted_right(smaller, i, distance);
  UNROLLED for (int i = 0; i < QUICK_WIDTH; i++) carry =
      add_with_carry(&wide[i], wide[i], shifted_right(larger, i, 1), carry);
  result->sign = swap ? y_sign : x->sign;
  /* The top limbs may not have told which is larger. */
  return carry == (subtract != 0) && quick_round(result, wide, false, larger->exponent + 1);
}

static inline bool quick_add(BmoaNumber *result, const BmoaNumber *x, const BmoaNumber *y) {
  return quick_sum(result, x, y, y->sign);
}

static inline bool quick_sub(BmoaNumber *result, const BmoaNumber *x, const BmoaNumber *y) {
  return quick_sum(result, x, y, -y->sign);
}
