/* The ways in which a run checks the reference of another: see BMOA_ENV_CHECK. */
#pragma once

#include "shadow/native.h"

#include <math.h>

/* What follows `prefix`, as in "NAME=", or NULL. `wide` starts before getenv works. */
const char *checks_setting(char *const *environment, const char *prefix);

static inline bool checks_leak_values(void) {
  return !isnan(bmoa_settings.leak_factor);
}
/* Moves a native value with the shadow `x` as BmoaSettings says. */
void checks_leak(mpfr_srcptr x, BmoaType type, void *native);

/* For a program that computes in long double: the direction of rounding applies to that too. */
void checks_direct_x87(void);

/* FE_TONEAREST and so on, as the program has set it: a check's own direction does not count. */
int checks_program_rounding(void);
