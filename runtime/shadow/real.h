/* The functions of abi/libm.def on MPFR numbers. */
#pragma once

#include "abi/shadow.h"

#include <mpfr.h>

/* A function of one argument ignores `y`. */
void real_math(mpfr_ptr result, BmoaMath function, mpfr_srcptr x, mpfr_srcptr y);
