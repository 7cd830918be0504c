#include "shadow/real.h"

#include "shadow/checks.h"

#include <errno.h>
#include <fenv.h>

static int real_lgamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  int sign;
  return mpfr_lgamma(result, &sign, x, rounding);
}

static int real_logb(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  if (mpfr_regular_p(x))
    return mpfr_set_si(result, mpfr_get_exp(x) - 1, rounding);
  mpfr_abs(result, x, rounding);
  return mpfr_log2(result, result, rounding);
}

static int real_rint(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  int mode = checks_program_rounding();
  return mpfr_rint(result, x,
                   mode == FE_UPWARD       ? MPFR_RNDU
                   : mode == FE_DOWNWARD   ? MPFR_RNDD
                   : mode == FE_TOWARDZERO ? MPFR_RNDZ
                                           : rounding);
}

static int real_scalb(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr power, mpfr_rnd_t rounding) {
  return mpfr_mul_2si(result, x, mpfr_get_si(power, rounding), rounding);
}

static const struct {
  int (*of_1)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
  int (*of_2)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
} functions[] = {
#define BMOA_LIBM(name, arity, function) {.of_##arity = (function)},
#include "abi/libm.def"
};

void real_math(mpfr_ptr result, BmoaMath function, mpfr_srcptr x, mpfr_srcptr y) {
  int saved_errno = errno;
  if (functions[function].of_1)
    functions[function].of_1(result, x, MPFR_RNDN);
  else
    functions[function].of_2(result, x, y, MPFR_RNDN);
  errno = saved_errno;
}
