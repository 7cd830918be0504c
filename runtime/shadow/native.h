/* The program's own floating-point formats. */
#pragma once

#include "abi/shadow.h"

#include <mpfr.h>

typedef struct {
  size_t size;  /* bytes that hold the value */
  size_t space; /* with padding */
  int precision;
  int max_exponent; /* finite values are below 2 to this power */
} NativeFormat;

extern const NativeFormat native_formats[BMOA_TYPE_QUAD + 1];

void native_to_mpfr(mpfr_ptr result, BmoaType type, const void *native);
void native_from_mpfr(void *native, BmoaType type, mpfr_srcptr x);
