/* Blame shadows of the operations that can jump: comparisons, conversions, quotients and libm. */
#include "shadow/wide/blame.h"
#include "shadow/wide/pair.h"

#include <float.h>

/* Another build has other errors, so a decision is fragile within this many times this run's, and a
 * few units in the last place. */
static const double error_margin = 32, rounding_margin = 8;

/* The operand of this thread's last fragile comparison, which guards what is done with it next. */
static _Thread_local Blamed guarded;

static double margin_of(double value, double error, int precision) {
  return error_margin * fabs(error) + rounding_margin * half_ulp_of_one(precision) * fabs(value);
}

static int turn_near(BmoaSite *site, BmoaAmplifierKind kind, int precision, Blamed x, double edge) {
  return x.error != 0 && fabs(x.value - edge) < margin_of(x.value, x.error, precision)
             ? place_is_fragile(site, kind, blame_left(x, precision))
             : 0;
}

static BmoaPair turned_to(double result) {
  return blame_pack(result, (BmoaBlame){BMOA_TURNED});
}

/* Near where the operation is undefined, it is turned to a NaN, or from one. */
static bool turns_at_edge(BmoaSite *site, int precision, Blamed x, double edge, double *result) {
  if (fabs(x.value) == fabs(guarded.value) && fabs(x.error) == fabs(guarded.error))
    return false;
  int direction = turn_near(site, BMOA_NAN_EDGE, precision, x, edge);
  if (!direction || (direction < 0 && isfinite(*result)))
    return false;
  *result = direction > 0 ? NAN : 0;
  return true;
}

int bmoa_blame_comparison(BmoaSite *site, int precision, int holds, double gap, double x,
                          double x_error, double x_blame, double y, double y_error,
                          double y_blame) {
  if ((x_error == 0 && y_error == 0) || !(fabs(gap) < margin_of(x, x_error - y_error, precision)))
    return holds;
  Blamed leader = fabs(x_error) >= fabs(y_error) ? (Blamed){x, x_error, {.bits = x_blame}}
                                                 : (Blamed){y, y_error, {.bits = y_blame}};
  guarded = leader;
  int direction = place_is_fragile(site, BMOA_BRANCH, blame_left(leader, precision));
  return direction ? direction > 0 : holds;
}

static bool rounds_to_nearest(BmoaMath function) {
  return function == BMOA_MATH_rint || function == BMOA_MATH_round ||
         function == BMOA_MATH_roundeven;
}

/* Of a function that rounds to an integer: what a turn adds to its result. */
static double step_of(BmoaSite *site, int precision, BmoaMath function, Blamed x) {
  if (x.error == 0)
    return 0;
  double edge = rounds_to_nearest(function) ? floor(x.value) + 0.5 : round(x.value);
  int direction = function == BMOA_MATH_trunc && edge == 0
                      ? 0
                      : turn_near(site, BMOA_CONVERSION, precision, x, edge);
  return direction ? bmoa_wide_math_single(function, edge + direction * 0.25, 0) -
                         bmoa_wide_math_single(function, x.value, 0)
                   : 0;
}

int bmoa_blame_conversion(BmoaSite *site, int precision, double x, double x_error, double x_blame) {
  return (int)step_of(site, precision, BMOA_MATH_trunc, (Blamed){x, x_error, {.bits = x_blame}});
}

static BmoaPair pack_if_finite(double error, BmoaBlame blame) {
  return isfinite(error) ? blame_pack(error, blame) : (BmoaPair){0, 0};
}

/* The error that another build may make where this one happens to be exact. */
static double possible_error(double result, int precision) {
  return result * half_ulp_of_one(precision + 1);
}

static bool is_power_of_two(double x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits << 12 == 0;
}

BmoaPair bmoa_blame_quotient(BmoaSite *site, int precision, double result, double rest, double x,
                             double x_error, double x_blame, double y, double y_error,
                             double y_blame) {
  (void)x;
  if (turns_at_edge(site, precision, (Blamed){y, y_error, {.bits = y_blame}}, 0, &result))
    return turned_to(result);
  double from_y = -result * y_error;
  double error = (x_error + from_y + rest) / y;
  if (error == 0 && !is_power_of_two(y)) /* as with a reciprocal */
    error = possible_error(result, precision);
  return pack_if_finite(error,
                        (BmoaBlame){.bits = fabs(x_error) >= fabs(from_y) ? x_blame : y_blame});
}

/* The nearest end of the domain of the first argument; a NaN if there is none to cross. */
static double edge_of(BmoaMath function, bool clamped, double x, double y) {
  switch (function) {
  case BMOA_MATH_log:
  case BMOA_MATH_log2:
  case BMOA_MATH_log10:
  case BMOA_MATH_y0:
  case BMOA_MATH_y1:
    return 0;
  case BMOA_MATH_log1p:
    return -1;
  case BMOA_MATH_atanh:
    return copysign(1, x);
  case BMOA_MATH_sqrt:
    return clamped ? NAN : 0;
  case BMOA_MATH_pow:
    return y < 0 || (!clamped && y != floor(y)) ? 0 : NAN;
  case BMOA_MATH_acos:
  case BMOA_MATH_asin:
  case BMOA_MATH_acosh:
    return clamped ? NAN : copysign(1, x);
  default:
    return NAN;
  }
}

/* function(x, y) - result */
static double excess_over(double result, int precision, BmoaMath function, Pair x, Pair y) {
  if (function == BMOA_MATH_sqrt && x.high >= 0)
    return (fma(-result, result, x.high) + x.low) / (sqrt(x.high) + result);
  if (precision <= FLT_MANT_DIG)
    return bmoa_wide_math_single(function, x.high, y.high) - result;
  Pair real = bmoa_wide_math_pair(function, x.high, x.low, y.high, y.low);
  return (real.high - result) + real.low;
}

static double error_of(double result, int precision, BmoaMath function, Blamed x, Blamed y) {
  Pair real_y = exact_sum(y.value, y.error);
  double error = excess_over(result, precision, function, exact_sum(x.value, x.error), real_y);
  if (isnan(error)) /* the real value is beyond the edge */
    error = excess_over(result, precision, function, exact_sum(x.value, -x.error), real_y);
  /* Of a longer type, the values are known only to a double's precision. */
  if (precision > DBL_MANT_DIG)
    return error - excess_over(result, precision, function, pair_of(x.value), pair_of(y.value)) +
           possible_error(result, precision);
  bool may_be_rewritten = function == BMOA_MATH_pow || function == BMOA_MATH_cbrt ||
                          (function == BMOA_MATH_sqrt && precision <= FLT_MANT_DIG);
  return error == 0 && may_be_rewritten ? possible_error(result, precision) : error;
}

BmoaPair bmoa_blame_function(BmoaSite *site, int precision, BmoaMath function, int clamped,
                             double result, double x, double x_error, double x_blame, double y,
                             double y_error, double y_blame) {
  Blamed first = {x, x_error, {.bits = x_blame}};
  Blamed second = {y, y_error, {.bits = y_blame}};
  if (rounds_to_nearest(function) || function == BMOA_MATH_floor || function == BMOA_MATH_ceil ||
      function == BMOA_MATH_trunc) {
    double step = step_of(site, precision, function, first);
    return step != 0 ? turned_to(result + step) : (BmoaPair){0, 0};
  }
  if (turns_at_edge(site, precision, first, edge_of(function, clamped, x, y), &result))
    return turned_to(result);
  if (function == BMOA_MATH_logb || !isfinite(result) || !isfinite(x_error + y_error))
    return (BmoaPair){0, 0};
  double error = error_of(result, precision, function, first, second);
  bool first_leads = y_error == 0 || fabs(x_error * y) >= fabs(y_error * x);
  /* In a norm, it is the larger error that counts, not the larger relative one. */
  if (function == BMOA_MATH_hypot)
    first_leads = fabs(x_error * x) >= fabs(y_error * y);
  return pack_if_finite(
      error, blame_function(site, precision, first_leads ? first : second, result, error));
}
