/* The common functions of libm in double-double, to about 100 bits: a table entry near the
 * argument, and a short series from there. MPFR would take fifty times as long. */
#include "shadow/wide/elementary.h"

#include "shadow/wide/pair.h"
#include "shadow/wide/words.h"

#include <stdatomic.h>

enum { EXP_STEPS = 1024, LOG_STEPS = 1024, SINE_STEPS = 2048, LARGEST_POWER = 64 };

static const Pair ln2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static const Pair ln10 = {0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53};
static const Pair third = {0x1.5555555555555p-2, 0x1.5555555555555p-56};
static const Pair sixth = {0x1.5555555555555p-3, 0x1.5555555555555p-57};
/* ln 2 / EXP_STEPS and pi / 2 / SINE_STEPS, in three words. */
static const double exp_step[] = {0x1.62e42fefa39efp-11, 0x1.abc9e3b39803fp-66,
                                  0x1.7b57a079a1934p-121};
static const double sine_step[] = {0x1.921fb54442d18p-11, 0x1.1a62633145c07p-65,
                                   -0x1.f1976b7ed8fbcp-121};

typedef struct {
  _Atomic double high; /* written last; 0 until then */
  _Atomic double low;
} Entry;

typedef void Tabulated(mpfr_ptr result, mpfr_srcptr index);

static void power_of_two(mpfr_ptr result, mpfr_srcptr index) {
  mpfr_div_ui(result, index, EXP_STEPS, MPFR_RNDN);
  mpfr_exp2(result, result, MPFR_RNDN);
}

static void logarithm(mpfr_ptr result, mpfr_srcptr index) {
  mpfr_div_ui(result, index, LOG_STEPS, MPFR_RNDN);
  mpfr_log(result, result, MPFR_RNDN);
}

static void sine(mpfr_ptr result, mpfr_srcptr index) {
  mpfr_sinu(result, index, 4UL * SINE_STEPS, MPFR_RNDN);
}

__attribute__((noinline, cold)) static void fill(Entry *entry, long index, Tabulated *function) {
  MPFR_DECL_INIT(argument, 64);
  MPFR_DECL_INIT(result, 128);
  mpfr_set_si(argument, index, MPFR_RNDN);
  function(result, argument);
  Pair words;
  words_from_mpfr(&words.high, &words.low, BMOA_TYPE_DOUBLE, result);
  entry->low = words.low;
  entry->high = words.high;
}

/* Entries are made when first needed, so that a short run pays for few. */
static inline Pair look_up(Entry *table, long index, Tabulated *function) {
  if (table[index].high == 0)
    fill(&table[index], index, function);
  return (Pair){table[index].high, table[index].low};
}

/* x - steps * step, where `steps` is the nearest integer. */
static inline Pair reduce(Pair x, const double step[3], long *steps) {
  double count = __builtin_roundeven(x.high * (1 / step[0]));
  *steps = (long)count;
  Pair rest =
      pair_add(exact_sum(fma(-count, step[0], x.high), x.low), exact_product(-count, step[1]));
  return exact_sum(rest.high, fma(-count, step[2], rest.low));
}

static inline double two_to(long power) {
  return ((union {
           uint64_t bits;
           double value;
         }){(uint64_t)(power + 1023) << 52})
      .value;
}

static inline Pair expm1_series(Pair r) {
  double x = r.high;
  double tail = 1. / 24 + x * (1. / 120 + x * (1. / 720 + x * (1. / 5040 + x * (1. / 40320))));
  Pair square = pair_mul(r, r);
  Pair cubic = pair_mul(pair_mul(square, r), add_smaller(sixth, pair_of(x * tail)));
  return add_smaller(add_smaller(r, pair_scale(square, 0.5)), cubic);
}

static Pair pair_exp(Pair x) {
  static Entry table[EXP_STEPS];
  if (!(fabs(x.high) < 600))
    return pair_of(NAN);
  long steps;
  Pair r = reduce(x, exp_step, &steps);
  long index = steps & (EXP_STEPS - 1);
  Pair base = look_up(table, index, power_of_two);
  return pair_scale(add_smaller(base, pair_mul(base, expm1_series(r))),
                    two_to((steps - index) / EXP_STEPS));
}

static Pair pair_expm1(Pair x) {
  return fabs(x.high) < exp_step[0] ? expm1_series(x) : pair_sub(pair_exp(x), pair_of(1));
}

/* log((1 + z) / (1 - z)) */
static inline Pair log_series(Pair z) {
  Pair square = pair_mul(z, z);
  double s = square.high;
  Pair factor = add_smaller(third, pair_of(s * (1. / 5 + s * (1. / 7 + s * (1. / 9)))));
  return pair_scale(add_smaller(z, pair_mul(pair_mul(square, z), factor)), 2);
}

static Pair pair_log(Pair x) {
  static Entry table[2 * LOG_STEPS];
  if (!(x.high > 0))
    return pair_of(NAN);
  long exponent = (long)(((union {
                           double value;
                           uint64_t bits;
                         }){x.high * (4. / 3)})
                             .bits >>
                         52) -
                  1023;
  Pair m = pair_scale(x, two_to(-exponent));
  double index = __builtin_roundeven(m.high * LOG_STEPS);
  double near = index / LOG_STEPS;
  Pair z = pair_div(exact_sum(m.high - near, m.low), pair_add(m, pair_of(near)));
  Pair known = near == 1 ? pair_of(0) : look_up(table, (long)index, logarithm);
  return pair_add(pair_add(pair_mul(ln2, pair_of((double)exponent)), known), log_series(z));
}

static Pair pair_log1p(Pair x) {
  return fabs(x.high) < 0.5 / LOG_STEPS ? log_series(pair_div(x, add_smaller(pair_of(2), x)))
                                        : pair_log(pair_add(pair_of(1), x));
}

static inline Pair sine_at(long steps) {
  static Entry table[SINE_STEPS + 1];
  long index = steps & (2 * SINE_STEPS - 1);
  if (index == 0)
    return pair_of(0);
  Pair value = look_up(table, index > SINE_STEPS ? 2 * SINE_STEPS - index : index, sine);
  return pair_scale(value, steps & 2 * SINE_STEPS ? -1 : 1);
}

/* sin(x + quarter_turns * pi / 2) */
static Pair pair_sin(Pair x, int quarter_turns) {
  if (!(fabs(x.high) < 1e9))
    return pair_of(NAN);
  long steps;
  Pair r = reduce(x, sine_step, &steps);
  steps += (long)quarter_turns * SINE_STEPS;
  Pair square = pair_mul(r, r);
  double s = square.high;
  Pair odd = add_smaller(pair_scale(sixth, -1),
                         pair_of(s * (1. / 120 - s * (1. / 5040 - s * (1. / 362880)))));
  Pair sin_r = add_smaller(r, pair_mul(pair_mul(square, r), odd));
  Pair cos_r_less_1 = add_smaller(pair_scale(square, -0.5),
                                  pair_of(s * s * (1. / 24 - s * (1. / 720 - s * (1. / 40320)))));
  Pair base = sine_at(steps);
  return pair_add(pair_add(base, pair_mul(base, cos_r_less_1)),
                  pair_mul(sine_at(steps + SINE_STEPS), sin_r));
}

/* One step of Newton's method from libm's result. */
static Pair pair_atan2(Pair y, Pair x) {
  double angle = atan2(y.high, x.high);
  Pair s = pair_sin(pair_of(angle), 0);
  Pair c = pair_sin(pair_of(angle), 1);
  Pair miss = pair_sub(pair_mul(y, c), pair_mul(x, s));
  return exact_sum(angle, miss.high / (x.high * c.high + y.high * s.high));
}

static Pair cosine_of_sine(Pair x) {
  return pair_sqrt(pair_mul(pair_sub(pair_of(1), x), pair_add(pair_of(1), x)));
}

/* A result that may be exact, such as log10(1000), is left to MPFR, which knows. */
static Pair unless_exact(Pair x) {
  x = exact_sum(x.high, x.low);
  return fabs(x.low) * 0x1p88 > fabs(x.high) ? x : pair_of(NAN);
}

static Pair pair_pow(Pair x, Pair y) {
  if (y.low == 0 && y.high == 0.5)
    return pair_sqrt(x);
  double count = fabs(y.high);
  if (y.low != 0 || count != __builtin_roundeven(count) || count > LARGEST_POWER ||
      count * fabs(logb(x.high) + 0.5) > 600)
    return unless_exact(pair_exp(pair_mul(y, pair_log(x))));
  Pair power = pair_of(1);
  for (unsigned bits = (unsigned)count; bits; bits >>= 1, x = bits ? pair_mul(x, x) : x)
    if (bits & 1)
      power = pair_mul(power, x);
  return y.high < 0 ? pair_div(pair_of(1), power) : power;
}

static Pair pair_cbrt(Pair x) {
  double root = cbrt(x.high);
  Pair miss = pair_sub(x, pair_mul(exact_product(root, root), pair_of(root)));
  return exact_sum(root, miss.high / (3 * root * root));
}

static Pair hyperbolic(BmoaMath function, Pair x) {
  double sign = copysign(1, x.high);
  if (fabs(x.high) > 300)
    return pair_of(NAN);
  Pair less_1 = pair_expm1(pair_scale(x, sign));
  Pair power = pair_add(less_1, pair_of(1));
  Pair twice_cosh = pair_add(power, pair_div(pair_of(1), power));
  if (function == BMOA_MATH_cosh)
    return pair_scale(twice_cosh, 0.5);
  Pair twice_sinh = pair_scale(pair_add(less_1, pair_div(less_1, power)), sign);
  return function == BMOA_MATH_sinh ? pair_scale(twice_sinh, 0.5)
                                    : pair_div(twice_sinh, twice_cosh);
}

static Pair evaluate(BmoaMath function, Pair x, Pair y) {
  switch (function) {
  case BMOA_MATH_exp:
    return pair_exp(x);
  case BMOA_MATH_exp2:
    return unless_exact(pair_exp(pair_mul(x, ln2)));
  case BMOA_MATH_exp10:
    return unless_exact(pair_exp(pair_mul(x, ln10)));
  case BMOA_MATH_expm1:
    return pair_expm1(x);
  case BMOA_MATH_log:
    return pair_log(x);
  case BMOA_MATH_log2:
    return unless_exact(pair_div(pair_log(x), ln2));
  case BMOA_MATH_log10:
    return unless_exact(pair_div(pair_log(x), ln10));
  case BMOA_MATH_log1p:
    return pair_log1p(x);
  case BMOA_MATH_pow:
    return pair_pow(x, y);
  case BMOA_MATH_cbrt:
    return unless_exact(pair_cbrt(x));
  case BMOA_MATH_hypot:
    return pair_sqrt(pair_add(pair_mul(x, x), pair_mul(y, y)));
  case BMOA_MATH_sin:
    return pair_sin(x, 0);
  case BMOA_MATH_cos:
    return pair_sin(x, 1);
  case BMOA_MATH_tan:
    return pair_div(pair_sin(x, 0), pair_sin(x, 1));
  case BMOA_MATH_asin:
    return pair_atan2(x, cosine_of_sine(x));
  case BMOA_MATH_acos:
    return pair_atan2(cosine_of_sine(x), x);
  case BMOA_MATH_atan:
    return pair_atan2(x, pair_of(1));
  case BMOA_MATH_atan2:
    return pair_atan2(x, y);
  case BMOA_MATH_sinh:
  case BMOA_MATH_cosh:
  case BMOA_MATH_tanh:
    return hyperbolic(function, x);
  default:
    return pair_of(NAN);
  }
}

/* Far enough from the ends of the range that no term of a series leaves it. */
static bool is_moderate(Pair x) {
  return fabs(x.high) > 0x1p-200 && fabs(x.high) < 0x1p200;
}

BmoaPair elementary_function(BmoaMath function, BmoaPair x, BmoaPair y) {
  if (!is_moderate(x) || !is_moderate(y))
    return pair_of(NAN);
  Pair result = evaluate(function, x, y);
  return add_smaller(pair_of(result.high), pair_of(result.low));
}
