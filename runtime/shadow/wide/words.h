/* Shadows of doubles and longer types: the unevaluated sum of two native words. */
#pragma once

#include "shadow/shadow.h"

void words_to_mpfr(mpfr_ptr result, BmoaType type, const void *high, const void *low);
void words_from_mpfr(void *high, void *low, BmoaType type, mpfr_srcptr x);
