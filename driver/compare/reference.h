/* A reference value as a number and as text. Pure functions. */
#pragma once

#include "compare/value.h"

BmoaReference reference_from_value(Value value);
/* `value` + `offset`, for finite ones. */
BmoaReference reference_near(Value value, long double offset);
/* `stored` may hold any bits. If they are no valid number, the result is a NaN. */
BmoaReference reference_validated(const BmoaReference *stored);

static inline bool reference_is_finite(const BmoaReference *reference) {
  return reference->value_class <= BMOA_FINITE;
}

/* Makes `view` a read-only number that uses the limbs of `reference`. It needs no mpfr_clear. */
void reference_view(mpfr_t view, const BmoaReference *reference);
/* |value - reference|, for finite ones. */
long double reference_error(const BmoaReference *reference, Value value);
/* |a - b|, for finite ones. */
long double reference_distance(const BmoaReference *a, const BmoaReference *b);
/* |x| to 64 bits, far faster than mpfr_get_ld. `x` is finite and has VALUE_PRECISION. */
long double reference_magnitude(const mpfr_t x);
/* 40 digits, or "0.0" for zero; NULL unless it is finite. */
char *reference_text(const BmoaReference *reference);
