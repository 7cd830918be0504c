#include "observe/console.h"

#include <math.h>
#include <stdio.h>

/* NaN for types that printf lacks. */
static long double native_value(const BmoaSample *sample, int *digits) {
  union {
    uint64_t slot[2];
    float as_float;
    double as_double;
    long double as_long_double;
  } native = {{sample->slot[0], sample->slot[1]}};
  *digits = sample->type == BMOA_TYPE_FLOAT ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
  if (sample->type == BMOA_TYPE_FLOAT)
    return native.as_float;
  if (sample->type == BMOA_TYPE_DOUBLE)
    return native.as_double;
  *digits = LDBL_DECIMAL_DIG;
  return sample->type == BMOA_TYPE_LONG_DOUBLE ? native.as_long_double : NAN;
}

/* What the Nth limb from the top adds to a shadow. */
static long double shadow_part(const BmoaReference *shadow, int n) {
  static const long double specials[] = {[BMOA_INFINITE] = INFINITY, [BMOA_NAN] = NAN};
  long double size = n ? 0 : specials[shadow->value_class];
  if (shadow->value_class == BMOA_FINITE)
    size = ldexpl(shadow->limbs[BMOA_REFERENCE_LIMBS - 1 - n], shadow->exponent - 64 * (n + 1));
  return shadow->negative ? -size : size;
}

void bmoa_console_show(const char *label, const BmoaSample *sample) {
  if (bmoa_is_integer(sample->type))
    return;
  int digits;
  long double native = native_value(sample, &digits);
  long double high = shadow_part(&sample->reference, 0);
  long double low = shadow_part(&sample->reference, 1);
  (void)fprintf(stderr, "bmoa: %s = %.*Lg, shadow %.19Lg, error %.3Lg%s\n",
                *label ? label : "value", digits, native, high + low, native - high - low,
                sample->reference.spoiled ? " (the shadow may be spoiled)" : "");
}
