/* Works on the bits, since C has no portable names for half, x87 and quad. */
#include "shadow/native.h"

#include <string.h>

__extension__ typedef unsigned __int128 Bits;

const NativeFormat native_formats[] = {
    [BMOA_TYPE_HALF] = {2, 2, 11, 16},       [BMOA_TYPE_FLOAT] = {4, 4, 24, 128},
    [BMOA_TYPE_DOUBLE] = {8, 8, 53, 1024},   [BMOA_TYPE_X87] = {10, 16, 64, 16384},
    [BMOA_TYPE_QUAD] = {16, 16, 113, 16384},
};

/* Only x87 stores the leading bit. */
static int stored_bits(BmoaType type) {
  return native_formats[type].precision - (type != BMOA_TYPE_X87);
}

static void set_scaled(mpfr_ptr result, Bits significand, long exponent) {
  MPFR_DECL_INIT(high, 64);
  MPFR_DECL_INIT(low, 64);
  mpfr_set_ui_2exp(high, (uint64_t)(significand >> 64), exponent + 64, MPFR_RNDN);
  mpfr_set_ui_2exp(low, (uint64_t)significand, exponent, MPFR_RNDN);
  mpfr_add(result, high, low, MPFR_RNDN);
}

void native_to_mpfr(mpfr_ptr result, BmoaType type, const void *native) {
  const NativeFormat *format = &native_formats[type];
  Bits bits = 0;
  memcpy(&bits, native, format->size);
  Bits leading_bit = (Bits)1 << (format->precision - 1);
  Bits fraction = bits & (leading_bit - 1);
  long all_ones = 2L * format->max_exponent - 1;
  long biased = (long)(bits >> stored_bits(type)) & all_ones;
  long last_place = (biased ? biased : 1) - format->max_exponent - format->precision + 2;

  if (biased != all_ones)
    set_scaled(result, biased ? leading_bit | fraction : fraction, last_place);
  else if (fraction)
    mpfr_set_nan(result);
  else
    mpfr_set_inf(result, 1);
  mpfr_setsign(result, result, (int)(bits >> (8 * format->size - 1)), MPFR_RNDN);
}

/* |x| / 2^last_place, rounded to the nearest integer. */
static Bits get_scaled(mpfr_srcptr x, long last_place) {
  enum { SHIFT = 127 };
  MPFR_DECL_INIT(unit, 2);
  MPFR_DECL_INIT(sum, SHIFT + 1);
  /* Adding 2^SHIFT rounds at the last place and leaves the integer in the limbs. */
  mpfr_set_si_2exp(unit, mpfr_signbit(x) ? -1 : 1, last_place + SHIFT, MPFR_RNDN);
  mpfr_add(sum, x, unit, MPFR_RNDN);
  Bits bits;
  memcpy(&bits, mpfr_custom_get_significand(sum), sizeof bits);
  return bits - ((Bits)1 << SHIFT);
}

void native_from_mpfr(void *native, BmoaType type, mpfr_srcptr x) {
  const NativeFormat *format = &native_formats[type];
  Bits leading_bit = (Bits)1 << (format->precision - 1);
  long all_ones = 2L * format->max_exponent - 1;
  long biased = mpfr_zero_p(x) ? 0 : all_ones;
  Bits significand = mpfr_nan_p(x) ? leading_bit / 2 : 0;

  if (mpfr_regular_p(x) && mpfr_get_exp(x) <= format->max_exponent) {
    long lowest = 3 - format->max_exponent;
    long exponent = mpfr_get_exp(x) > lowest ? mpfr_get_exp(x) : lowest;
    significand = get_scaled(x, exponent - format->precision);
    biased = exponent - lowest + (long)(significand >> (format->precision - 1));
  }
  Bits bits = (significand & (leading_bit - 1)) | (Bits)biased << stored_bits(type);
  if (type == BMOA_TYPE_X87 && biased)
    bits |= leading_bit;
  bits |= (Bits)(mpfr_signbit(x) != 0) << (8 * format->size - 1);
  memcpy(native, &bits, format->size);
}
