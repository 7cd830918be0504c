/* The functions of abi/libm.def on wide shadows. */
#include "shadow/real.h"
#include "shadow/wide/elementary.h"
#include "shadow/wide/words.h"

#include <errno.h>
#include <math.h>

enum { GUARD_BITS = 16, LONG_WORD = 16 };

static const struct {
  double (*of_1)(double);
  double (*of_2)(double, double);
} on_doubles[] = {
#define BMOA_LIBM(name, arity, function) {.of_##arity = (name)},
#include "abi/libm.def"
};

double bmoa_wide_math_single(BmoaMath function, double x, double y) {
  int saved_errno = errno;
  double result =
      on_doubles[function].of_1 ? on_doubles[function].of_1(x) : on_doubles[function].of_2(x, y);
  errno = saved_errno;
  return result;
}

static void through_mpfr(BmoaMath function, BmoaType type, char *words, size_t word_size) {
  DECLARE_SHADOW(x);
  DECLARE_SHADOW(y);
  DECLARE_SHADOW(result);
  words_to_mpfr(x.value, type, words, words + word_size);
  words_to_mpfr(y.value, type, words + 2 * word_size, words + 3 * word_size);
  mpfr_custom_init_set(result.value, MPFR_ZERO_KIND, 0,
                       2 * native_formats[type].precision + GUARD_BITS, result_limbs);
  real_math(result.value, function, x.value, y.value);
  words_from_mpfr(words, words + word_size, type, result.value);
}

/* Whether libm's result on the high words is exact. */
static bool is_exact_in_double(BmoaMath function, BmoaPair x, BmoaPair y) {
  switch (function) {
  case BMOA_MATH_fmod:
  case BMOA_MATH_remainder:
  case BMOA_MATH_logb:
    return x.low == 0 && y.low == 0;
  case BMOA_MATH_rint:
  case BMOA_MATH_round:
  case BMOA_MATH_roundeven:
    return x.low == 0 || (fabs(x.high) < 0x1p51 && x.high - floor(x.high) != 0.5);
  case BMOA_MATH_acos:
  case BMOA_MATH_atan2:
  case BMOA_MATH_fdim:
  case BMOA_MATH_hypot:
    return false;
  default:
    return x.high == 0;
  }
}

static bool has_fma(void) {
#ifdef __x86_64__
  return __builtin_cpu_supports("fma");
#else
  return true;
#endif
}

BmoaPair bmoa_wide_math_pair(BmoaMath function, double x_high, double x_low, double y_high,
                             double y_low) {
  BmoaPair x = {x_high, x_low};
  BmoaPair y = {y_high, y_low};
  BmoaPair quick = has_fma() ? elementary_function(function, x, y) : (BmoaPair){NAN, 0};
  if (!isnan(quick.high))
    return quick;
  if (is_exact_in_double(function, x, y))
    return (BmoaPair){bmoa_wide_math_single(function, x_high, y_high), 0};
  double words[] = {x_high, x_low, y_high, y_low};
  through_mpfr(function, BMOA_TYPE_DOUBLE, (char *)words, sizeof *words);
  return (BmoaPair){words[0], words[1]};
}

void bmoa_wide_math_long(BmoaMath function, BmoaType type, char *words) {
  through_mpfr(function, type, words, LONG_WORD);
}
