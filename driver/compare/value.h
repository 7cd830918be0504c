/* One number of any observed type, whatever processor made it. Pure functions. */
#pragma once

#include "abi/values.h"
#include "support/base.h"

#include <mpfr.h>

/* The type is BMOA_TYPE_NONE for a value that a run did not put out. */
typedef struct {
  BmoaType type;
  guint64 low, high;
} Value;

/* Holds any value, and any reference. */
enum { VALUE_PRECISION = 64 * BMOA_REFERENCE_LIMBS };

Value value_from_bytes(BmoaType type, const void *bytes);
/* The same number in another floating-point type, if that is exact; otherwise `value`. */
Value value_as(Value value, BmoaType type);

BmoaClass value_class(Value value);
bool value_is_finite(Value value);
bool value_is_negative(Value value);
/* Exact for all but quads. */
long double value_approximate(Value value);
/* Exact, given VALUE_PRECISION. */
void value_to_mpfr(mpfr_t result, Value value);
/* The steps from `a` to `b`, two values of one type that are no NaNs; at most G_MAXINT64. */
guint64 value_steps_between(Value a, Value b);

/* The significant bits of a floating-point type. */
int type_precision(BmoaType type);
/* The decimal digits that a floating-point type holds. */
static inline long double type_digits(BmoaType type) {
  return type_precision(type) * G_LOG_2_BASE_10;
}
const char *type_name(BmoaType type);
/* BMOA_TYPE_NONE for any other name. */
BmoaType type_from_name(const char *name);
/* A hex float, or a decimal integer. */
char *value_exact_text(Value value);
/* The shortest decimal that reads back as the value. */
char *value_decimal_text(Value value);
char *value_bits_text(Value value);
