/* Errors are never subtracted from each other, since rounding could make a tie of them. The nearer
 * value is the one on the reference's side of their midpoint. */
#include "compare/outcome.h"

#include "compare/reference.h"

#include <math.h>

/* A reference this close to the midpoint, in its last places, is on it. */
enum { TIE_BITS = VALUE_PRECISION - 2 };

const char *outcome_name(Outcome outcome) {
  static const char *const names[] = {"improvement", "degradation", "neutral", "unknown"};
  return names[outcome];
}

/* Sets `spread` to changed - base and `midpoint` to their mean. */
static void split(mpfr_t spread, mpfr_t midpoint, Value base, Value changed) {
  MPFR_DECL_INIT(first, VALUE_PRECISION);
  value_to_mpfr(first, base);
  value_to_mpfr(midpoint, changed);
  mpfr_sub(spread, midpoint, first, MPFR_RNDN);
  mpfr_add(midpoint, midpoint, first, MPFR_RNDN);
  mpfr_div_2ui(midpoint, midpoint, 1, MPFR_RNDN);
}

/* Sets `lean` to reference - midpoint. */
static Outcome side_of(mpfr_t lean, const mpfr_t spread, const mpfr_t midpoint,
                       const mpfr_t reference) {
  mpfr_sub(lean, reference, midpoint, MPFR_RNDN);
  if (mpfr_zero_p(spread) || mpfr_zero_p(lean) ||
      (!mpfr_zero_p(midpoint) && mpfr_get_exp(lean) <= mpfr_get_exp(midpoint) - TIE_BITS))
    return OUTCOME_NEUTRAL;
  return mpfr_signbit(lean) == mpfr_signbit(spread) ? OUTCOME_IMPROVEMENT : OUTCOME_DEGRADATION;
}

Outcome outcome_against(Value base, Value changed, const BmoaReference *reference) {
  return outcome_confirmed(base, changed, reference, reference);
}

Outcome outcome_confirmed(Value base, Value changed, const BmoaReference *lower,
                          const BmoaReference *higher) {
  if (!value_is_finite(base) || !value_is_finite(changed) || !reference_is_finite(lower) ||
      !reference_is_finite(higher))
    return OUTCOME_UNKNOWN;
  MPFR_DECL_INIT(spread, VALUE_PRECISION);
  MPFR_DECL_INIT(midpoint, VALUE_PRECISION);
  MPFR_DECL_INIT(lean, VALUE_PRECISION);
  MPFR_DECL_INIT(doubt, VALUE_PRECISION);
  mpfr_t first;
  mpfr_t second;
  reference_view(first, lower);
  reference_view(second, higher);
  split(spread, midpoint, base, changed);
  Outcome outcome = side_of(lean, spread, midpoint, second);
  if (lower == higher)
    return outcome;
  if (side_of(doubt, spread, midpoint, first) != outcome)
    return OUTCOME_UNKNOWN;
  if (outcome == OUTCOME_NEUTRAL)
    return outcome;

  /* The errors differ by |spread| or by 2|lean|, whichever is less. */
  mpfr_mul_2ui(lean, lean, 1, MPFR_RNDN);
  mpfr_sub(doubt, first, second, MPFR_RNDA);
  return mpfr_cmpabs(spread, doubt) > 0 && mpfr_cmpabs(lean, doubt) > 0 ? outcome : OUTCOME_UNKNOWN;
}

long double outcome_margin(Value base, Value changed, const BmoaReference *reference) {
  MPFR_DECL_INIT(spread, VALUE_PRECISION);
  MPFR_DECL_INIT(midpoint, VALUE_PRECISION);
  mpfr_t exact;
  reference_view(exact, reference);
  split(spread, midpoint, base, changed);
  mpfr_sub(midpoint, midpoint, exact, MPFR_RNDN);
  return mpfr_zero_p(spread) ? INFINITY : reference_magnitude(midpoint);
}

Outcome outcome_of_outputs(const size_t counts[OUTCOME_COUNT]) {
  if (counts[OUTCOME_DEGRADATION])
    return OUTCOME_DEGRADATION;
  if (counts[OUTCOME_UNKNOWN])
    return OUTCOME_UNKNOWN;
  return counts[OUTCOME_IMPROVEMENT] ? OUTCOME_IMPROVEMENT : OUTCOME_NEUTRAL;
}

Outcome outcome_of_elements(const size_t counts[OUTCOME_COUNT], long double growth) {
  if (!counts[OUTCOME_IMPROVEMENT] || !counts[OUTCOME_DEGRADATION] || growth > 0)
    return outcome_of_outputs(counts);
  if (counts[OUTCOME_UNKNOWN])
    return OUTCOME_UNKNOWN;
  return growth < 0 ? OUTCOME_IMPROVEMENT : OUTCOME_NEUTRAL;
}
