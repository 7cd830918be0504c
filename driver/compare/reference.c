#include "compare/reference.h"

#include "compare/comparison.h"

#include <math.h>

/* Far beyond any native type, and small enough to print quickly. */
enum { LARGEST_EXPONENT = 1 << 24, TOP = BMOA_REFERENCE_LIMBS - 1 };

BmoaReference reference_from_value(Value value) {
  BmoaReference reference = {.value_class = value_class(value),
                             .negative = value_is_negative(value)};
  if (reference.value_class == BMOA_FINITE) {
    MPFR_DECL_INIT(exact, VALUE_PRECISION);
    value_to_mpfr(exact, value);
    memcpy(reference.limbs, mpfr_custom_get_significand(exact), sizeof reference.limbs);
    reference.exponent = (gint32)mpfr_get_exp(exact);
  }
  return reference;
}

BmoaReference reference_near(Value value, long double offset) {
  MPFR_DECL_INIT(sum, VALUE_PRECISION);
  MPFR_DECL_INIT(rest, VALUE_PRECISION);
  value_to_mpfr(sum, value);
  mpfr_set_ld(rest, offset, MPFR_RNDN);
  mpfr_add(sum, sum, rest, MPFR_RNDN);
  if (!mpfr_regular_p(sum))
    return (BmoaReference){.value_class = mpfr_zero_p(sum) ? BMOA_ZERO : BMOA_NAN};
  BmoaReference reference = {.exponent = (gint32)mpfr_get_exp(sum),
                             .value_class = BMOA_FINITE,
                             .negative = mpfr_signbit(sum) != 0};
  memcpy(reference.limbs, mpfr_custom_get_significand(sum), sizeof reference.limbs);
  return reference;
}

BmoaReference reference_validated(const BmoaReference *stored) {
  BmoaReference reference = *stored;
  bool is_number = reference.limbs[TOP] >> 63 && reference.exponent < LARGEST_EXPONENT &&
                   reference.exponent > -LARGEST_EXPONENT;
  if (reference.value_class > BMOA_NAN || (reference.value_class == BMOA_FINITE && !is_number))
    reference.value_class = BMOA_NAN;
  return reference;
}

void reference_view(mpfr_t view, const BmoaReference *reference) {
  static const int kinds[] = {MPFR_ZERO_KIND, MPFR_REGULAR_KIND, MPFR_INF_KIND, MPFR_NAN_KIND};
  int kind = kinds[reference->value_class];
  mpfr_custom_init_set(view, reference->negative ? -kind : kind, reference->exponent,
                       VALUE_PRECISION, (void *)reference->limbs);
}

long double reference_error(const BmoaReference *reference, Value value) {
  long double native = value_approximate(value);
  if (reference->value_class == BMOA_ZERO)
    return fabsl(native);
  /* The top two limbs are enough, unless the error is below them. */
  if (value.type != BMOA_TYPE_QUAD && ABS(reference->exponent) < DBL_MAX_EXP - 64) {
    long double unit = ldexp(reference->negative ? -1 : 1, reference->exponent - 64);
    long double error = fabsl(native - (long double)reference->limbs[TOP] * unit -
                              (long double)reference->limbs[TOP - 1] * unit * 0x1p-64L);
    if (error > fabsl(unit) * 0x1p-8L || !(reference->limbs[0] | reference->limbs[1]))
      return error;
  }
  mpfr_t exact;
  reference_view(exact, reference);
  MPFR_DECL_INIT(error, VALUE_PRECISION);
  value_to_mpfr(error, value);
  mpfr_sub(error, error, exact, MPFR_RNDN);
  return fabsl(mpfr_get_ld(error, MPFR_RNDN));
}

long double reference_magnitude(const mpfr_t x) {
  const mp_limb_t *limbs = mpfr_custom_get_significand(x);
  return mpfr_zero_p(x) ? 0 : ldexpl((long double)limbs[TOP], (int)mpfr_get_exp(x) - 64);
}

long double reference_distance(const BmoaReference *a, const BmoaReference *b) {
  mpfr_t first;
  mpfr_t second;
  reference_view(first, a);
  reference_view(second, b);
  MPFR_DECL_INIT(distance, VALUE_PRECISION);
  mpfr_sub(distance, first, second, MPFR_RNDN);
  return reference_magnitude(distance);
}

char *reference_text(const BmoaReference *reference) {
  if (reference->value_class != BMOA_FINITE)
    return reference->value_class == BMOA_ZERO ? g_strdup("0.0") : NULL;
  mpfr_t exact;
  reference_view(exact, reference);
  char text[64];
  mpfr_snprintf(text, sizeof text, "%#.40Rg", exact);
  mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
  return g_strconcat(text, g_str_has_suffix(text, ".") ? "0" : "", NULL);
}

const char *const reference_kind_names[] = {
    [REFERENCE_MPFR] = "mpfr", [REFERENCE_WIDE] = "wide", [REFERENCE_STABLE] = "stable"};
