/* Stands in for the shadow runtime, with -DSHADOW: the shadow of a number is the nearest multiple of
 * 1/1024, and memory has a type only between `typed_start` and `typed_end`. */
#include "abi/abi.h"

#include <math.h>
#include <stdlib.h>

static const double *typed_start, *typed_end;

#ifdef SHADOW
void bmoa_shadow_of_memory(BmoaType type, const void *address, BmoaReference *shadow) {
  double native = type == BMOA_TYPE_FLOAT ? *(const float *)address : *(const double *)address;
  double exact = rint(native * 1024) / 1024;
  shadow->value_class = exact != 0 ? BMOA_FINITE : BMOA_ZERO;
  shadow->negative = exact < 0;
  shadow->limbs[BMOA_REFERENCE_LIMBS - 1] = (uint64_t)(frexp(fabs(exact), &shadow->exponent) * 0x1p64);
  shadow->spoiled = exact == 13 ? BMOA_SPOILED_BY_UNHANDLED : 0;
}

void bmoa_shadow_of_argument(BmoaType type, const void *native, BmoaReference *shadow) {
  bmoa_shadow_of_memory(type, native, shadow);
}

BmoaType bmoa_shadow_type_at(const void *address) {
  const double *number = address;
  bool is_typed = (uintptr_t)address % 8 == 0 && number >= typed_start && number < typed_end;
  return is_typed ? BMOA_TYPE_DOUBLE : BMOA_TYPE_NONE;
}
#endif
