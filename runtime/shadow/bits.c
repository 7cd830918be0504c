/* Floating-point values inside integers. Sign bits follow the shadow; other bits cannot. */
#include "shadow/report.h"
#include "shadow/shadow.h"

#include <string.h>

enum { SIGN_BIT = 0x80 };

static bool magnitude_is(unsigned char filler, const char *bits, size_t size) {
  for (size_t i = 0; i + 1 < size; i++)
    if ((unsigned char)bits[i] != filler)
      return false;
  return ((bits[size - 1] ^ filler) & (SIGN_BIT - 1)) == 0;
}

static bool is_mask(unsigned char filler, const char *bits, BmoaType type, const Shadow *shadow) {
  return magnitude_is(filler, bits, native_formats[type].size) &&
         (filler ? mpfr_nan_p(shadow->value) : mpfr_zero_p(shadow->value));
}

static bool combine_signs(BmoaBitwise operation, bool a, bool b) {
  return operation == BMOA_AND ? a && b : operation == BMOA_OR ? a || b : a != b;
}

/* There is a rule if one operand, the sign aside, is a mask that keeps or drops all of the other.
 */
static void combine(BmoaBitwise operation, BmoaType type, char *result, const char *a,
                    const char *b) {
  DECLARE_SHADOW(x);
  DECLARE_SHADOW(y);
  shadow_read(type, a, &x);
  shadow_read(type, b, &y);
  bool negative = combine_signs(operation, mpfr_signbit(x.value), mpfr_signbit(y.value));
  unsigned char keeps = operation == BMOA_AND ? 0xff : 0;

  Shadow *kept;
  if (is_mask(keeps, b, type, &y) || (operation != BMOA_XOR && is_mask(~keeps, a, type, &x)))
    kept = &x;
  else if (is_mask(keeps, a, type, &x) || (operation != BMOA_XOR && is_mask(~keeps, b, type, &y)))
    kept = &y;
  else
    return;
  mpfr_setsign(kept->value, kept->value, negative, MPFR_RNDN);
  kept->spoiled = x.spoiled | y.spoiled;
  shadow_write(type, result, kept);
}

void bmoa_bitwise(BmoaBitwise operation, char *result, const char *a, const char *b, size_t size) {
  bmoa_clear(result, size);
  for (size_t at = 0; at < size;) {
    BmoaType in_a = shadow_type_at(a + at, size - at);
    BmoaType in_b = shadow_type_at(b + at, size - at);
    BmoaType type = in_a > in_b ? in_a : in_b;
    size_t step = type ? native_formats[type].space : 2;
    if (type)
      combine(operation, type, result + at, a + at, b + at);
    at += step;
  }
}

void bmoa_follow_signs(char *bits, size_t size) {
  DECLARE_SHADOW(shadow);
  for (size_t at = 0; at < size; at += 2) {
    BmoaType type = shadow_type_at(bits + at, size - at);
    if (!type)
      continue;
    shadow_read(type, bits + at, &shadow);
    report_spoil_all(shadow.spoiled);
    char *top = bits + at + native_formats[type].size - 1;
    if (!mpfr_nan_p(shadow.value))
      *top = (char)((*top & ~SIGN_BIT) | (mpfr_signbit(shadow.value) ? SIGN_BIT : 0));
  }
}
