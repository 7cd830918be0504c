/* The operations of the MPFR lowering. */
#include "shadow/checks.h"
#include "shadow/mpfr/quick.h"
#include "shadow/real.h"
#include "shadow/report.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { DEFAULT_PRECISION = 300, MAX_PRECISION = 1 << 16 };

mpfr_prec_t shadow_precision = DEFAULT_PRECISION;
size_t bmoa_mpfr_size = 64;

/* What operations cost, in additions. */
enum { DIVISION_COST = 4, FUNCTION_COST = 100 };
static uint64_t allowance = UINT64_MAX;
static _Thread_local uint64_t spent;

__attribute__((cold, noinline)) static _Noreturn void give_up(void) {
  bmoa_note(BMOA_TOO_LONG);
  _exit(EXIT_FAILURE);
}

static inline void spend(unsigned cost) {
  spent += cost;
  if (spent > allowance)
    give_up();
}

/* Frames hold their numbers, so recursion needs more stack than it did. Linux leaves the main
 * stack 128 MiB to grow into. */
static void widen_stack(void) {
  const rlim_t wanted = (rlim_t)120 << 20;
  struct rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < wanted) {
    limit.rlim_cur = limit.rlim_max < wanted ? limit.rlim_max : wanted;
    setrlimit(RLIMIT_STACK, &limit);
  }
}

__attribute__((constructor(101))) static void start(void) {
  const char *text = getenv(BMOA_ENV_PRECISION);
  if (text && *text) {
    char *end;
    shadow_precision = strtol(text, &end, 10);
    if (*end || shadow_precision < 2 || shadow_precision > MAX_PRECISION)
      report_fatal("%s is '%s', but must be a number of bits from 2 to %d", BMOA_ENV_PRECISION,
                   text, MAX_PRECISION);
  }
  text = getenv(BMOA_ENV_OPERATIONS);
  uint64_t asked = text ? strtoull(text, NULL, 10) : 0;
  allowance = asked ? asked : allowance;
  size_t size = sizeof(BmoaNumber) + mpfr_custom_get_size(shadow_precision);
  bmoa_mpfr_size = size + -size % NUMBER_GRANULE;
  widen_stack();
}

unsigned shadow_all_spoiled(void) {
  return report_all_spoiled();
}

/* Sets magnitude * 2^exponent. MPFR's own conversions cost as much as an addition. */
static inline void set_scaled(BmoaNumber *result, bool negative, uint64_t magnitude, int exponent) {
  __mpfr_struct view = number_start(result);
  if (magnitude == 0) {
    view._mpfr_exp = __MPFR_EXP_ZERO;
  } else if (shadow_precision < GMP_NUMB_BITS) {
    mpfr_set_ui_2exp(&view, magnitude, exponent, MPFR_RNDN);
  } else {
    int shift = __builtin_clzll(magnitude);
    volatile mp_limb_t *limb = result->limbs + limb_count() - 1;
    for (*limb = magnitude << shift; limb > result->limbs;)
      *--limb = 0;
    view._mpfr_exp = exponent + GMP_NUMB_BITS - shift;
  }
  view._mpfr_sign = negative ? -1 : 1;
  number_finish(result, &view, 0);
}

static inline bool set_finite(BmoaNumber *result, uint64_t bits, int fraction_bits,
                              int exponent_bits) {
  int all_ones = (1 << exponent_bits) - 1;
  int biased = (int)(bits >> fraction_bits) & all_ones;
  if (biased == all_ones)
    return false;
  uint64_t leading_bit = (uint64_t)1 << fraction_bits;
  set_scaled(result, bits >> (fraction_bits + exponent_bits),
             (bits & (leading_bit - 1)) | (biased ? leading_bit : 0),
             (biased ? biased : 1) - all_ones / 2 - fraction_bits);
  return true;
}

void bmoa_mpfr_set(BmoaNumber *result, BmoaType type, uint64_t low, uint64_t high) {
  if ((type == BMOA_TYPE_DOUBLE && set_finite(result, low, 52, 11)) ||
      (type == BMOA_TYPE_FLOAT && set_finite(result, low, 23, 8)))
    return;
  __mpfr_struct view = number_start(result);
  native_to_mpfr(&view, type, (uint64_t[]){low, high});
  number_finish(result, &view, 0);
}

void bmoa_mpfr_from_integer(BmoaNumber *result, uint64_t value, int is_signed) {
  bool negative = is_signed && (int64_t)value < 0;
  set_scaled(result, negative, negative ? -value : value, 0);
}

void bmoa_mpfr_copy(BmoaNumber *result, const BmoaNumber *x) {
  number_copy(result, x);
}

void bmoa_mpfr_neg(BmoaNumber *result, const BmoaNumber *x) {
  number_copy(result, x);
  result->sign = -result->sign;
}

void bmoa_mpfr_spoil(BmoaNumber *number) {
  number->spoiled = BMOA_SPOILED_BY_UNHANDLED;
}

__attribute__((noinline)) static void
through_mpfr(BmoaNumber *result, const BmoaNumber *x, const BmoaNumber *y,
             int (*operation)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t)) {
  __mpfr_struct a = number_view(x);
  __mpfr_struct b = number_view(y);
  __mpfr_struct view = number_start(result);
  operation(&view, &a, x == y ? &a : &b, MPFR_RNDN);
  number_finish(result, &view, x->spoiled | y->spoiled);
}

#define DEFINE_QUICK(name)                                                                         \
  __attribute__((flatten)) void bmoa_mpfr_##name(BmoaNumber *result, const BmoaNumber *x,          \
                                                 const BmoaNumber *y) {                            \
    spend(1);                                                                                      \
    if (quick_##name(result, x, y))                                                                \
      result->spoiled = x->spoiled | y->spoiled;                                                   \
    else                                                                                           \
      through_mpfr(result, x, y, mpfr_##name);                                                     \
  }
DEFINE_QUICK(add)
DEFINE_QUICK(sub)
DEFINE_QUICK(mul)

void bmoa_mpfr_div(BmoaNumber *result, const BmoaNumber *x, const BmoaNumber *y) {
  spend(DIVISION_COST);
  through_mpfr(result, x, y, mpfr_div);
}

void bmoa_mpfr_math(BmoaNumber *result, BmoaMath function, const BmoaNumber *x,
                    const BmoaNumber *y) {
  __mpfr_struct a = number_view(x);
  __mpfr_struct b = number_view(y);
  __mpfr_struct view = number_start(result);
  spend(FUNCTION_COST);
  real_math(&view, function, &a, &b);
  number_finish(result, &view, x->spoiled | y->spoiled);
}

void bmoa_mpfr_round(BmoaNumber *result, const BmoaNumber *x, BmoaType type, int rounds) {
  if (!rounds) {
    number_copy(result, x);
    return;
  }
  __mpfr_struct view = number_view(x);
  uint64_t bits[2] = {0};
  native_from_mpfr(bits, type, &view);
  bmoa_mpfr_set(result, type, bits[0], bits[1]);
  result->spoiled = x->spoiled;
}

void bmoa_mpfr_leak(const BmoaNumber *x, BmoaType type, void *native) {
  if (checks_leak_values()) {
    __mpfr_struct view = number_view(x);
    checks_leak(&view, type, native);
  }
}

/* A decision that rests on a spoiled number spoils all that follows. */
static inline __mpfr_struct decide_on(const BmoaNumber *x) {
  if (x->spoiled)
    report_spoil_all(x->spoiled);
  return number_view(x);
}

int bmoa_mpfr_compare(const BmoaNumber *x, const BmoaNumber *y) {
  __mpfr_struct a = decide_on(x);
  __mpfr_struct b = decide_on(y);
  if (mpfr_nan_p(&a) || mpfr_nan_p(&b))
    return BMOA_UNORDERED;
  int order = mpfr_cmp(&a, &b);
  return order < 0 ? BMOA_LESS : order > 0 ? BMOA_GREATER : BMOA_EQUAL;
}

uint64_t bmoa_mpfr_to_integer(const BmoaNumber *x, uint64_t native, int bits, int is_signed) {
  __mpfr_struct view = decide_on(x);
  if (!mpfr_regular_p(&view))
    return mpfr_zero_p(&view) ? 0 : native;
  if (x->exponent <= 0)
    return 0;
  if (x->exponent > bits)
    return native;
  uint64_t magnitude = x->limbs[limb_count() - 1] >> (GMP_NUMB_BITS - x->exponent);
  bool negative = x->sign < 0;
  if (is_signed ? (magnitude - negative) >> (bits - 1) != 0 : negative)
    return native;
  return negative ? -magnitude : magnitude;
}

void bmoa_mpfr_classify(const BmoaNumber *x, BmoaType type, void *native) {
  __mpfr_struct view = decide_on(x);
  /* However large or small, a real number is neither infinite nor zero. */
  if (mpfr_regular_p(&view))
    view._mpfr_exp = x->exponent < 3 - native_formats[type].max_exponent
                         ? 1 - native_formats[type].max_exponent
                         : 1;
  native_from_mpfr(native, type, &view);
}
