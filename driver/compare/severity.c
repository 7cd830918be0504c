#include "compare/severity.h"

#include "compare/checks.h"
#include "compare/reference.h"

#include <math.h>

const char *const severity_names[] = {"noise", "unknown", "significant"};

/* A rounding error is a sample, and may be small by luck. */
static const long double room_for_luck = 50;
/* The largest of an array's errors is no such sample. */
static const long double room_in_array = 2;
/* No luck makes one strict build this much more accurate than another. */
static const long double beyond_luck = 1e4L;
/* Beyond this a value is mostly error, so only an absolute tolerance makes sense for it. */
static const long double largest_relative_tolerance = 1e-3L;
/* What a NaN, a failure or a wrong integer costs: more than any type has. */
static const long double all_digits = 100;

static long double magnitude_of(const BmoaReference *reference) {
  return reference_distance(reference, &(BmoaReference){0});
}

static const Reading *reading_of_check(const Reference *references, const Reading *readings,
                                       size_t count, Check check) {
  size_t index = checks_find(references, count, check);
  return index < count && value_is_finite(readings[index].native) ? &readings[index] : NULL;
}

/* Rounding up and rounding down have opposite biases, so their mean is one more fair sample. */
long double own_rounding_error(Value base, const Reference *references, const Reading *readings,
                               size_t count) {
  const Reading *last = &readings[count - 1];
  if (!reference_is_finite(&last->value))
    return 0;
  const Reading *strict = reading_of_check(references, readings, count, CHECK_STRICT);
  const Reading *up = reading_of_check(references, readings, count, CHECK_UP);
  const Reading *down = reading_of_check(references, readings, count, CHECK_DOWN);
  long double error = reference_error(&last->value, strict ? strict->native : base);
  const Reading *other = reading_of_check(references, readings, count, CHECK_OTHER_STRICT);
  if (other && !bmoa_is_integer(base.type)) {
    long double other_error = reference_error(&last->value, other->native);
    long double least = fmaxl(fminl(error, other_error),
                              magnitude_of(&last->value) / powl(10, type_digits(base.type)));
    error = fmaxl(error, other_error);
    if (error > beyond_luck * least)
      return least;
  }
  if (!up || !down)
    return error;
  long double above = reference_error(&last->value, up->native);
  long double below = reference_error(&last->value, down->native);
  long double apart = fabsl(value_approximate(up->native) - value_approximate(down->native));
  bool enclose = apart > fmaxl(above, below);
  return fmaxl(error, (enclose ? fabsl(above - below) : above + below) / 2);
}

long double correct_digits(Value value, const BmoaReference *reference) {
  if (bmoa_is_integer(value.type))
    return NAN;
  long double most = type_digits(value.type);
  long double error = reference_error(reference, value);
  return error == 0 ? most : CLAMP(log10l(magnitude_of(reference) / error), 0, most);
}

/* A reference that cannot tell two close values apart still shows the size of their errors. */
static bool shows_own_error(const Verdict *verdict) {
  Reason reason = verdict->reason;
  return reason == REASON_NONE || reason == REASON_LOST || reason == REASON_ROUNDING ||
         reason == REASON_DISAGREEMENT;
}

static bool is_real(const Change *change) {
  return change->kind == CHANGE_VALUE && isfinite(change->difference.absolute) &&
         !bmoa_is_integer(change->values[0].type);
}

/* Any result is rounded at least once, by up to half a unit in the last place. */
static long double times_rounding(const Change *change, long double own_error) {
  const Difference *difference = &change->difference;
  if (difference->absolute == 0)
    return 0;
  long double at_most = difference->ulps > 0 ? 2 * (long double)difference->ulps : INFINITY;
  return own_error > 0 ? fminl(at_most, difference->absolute / own_error) : at_most;
}

long double times_own_rounding(const Change *change, const Verdict *verdict) {
  return is_real(change) && shows_own_error(verdict) ? times_rounding(change, verdict->own_error)
                                                     : NAN;
}

void sizes_widen(Sizes *sizes, Sizes other) {
  *sizes = (Sizes){fmaxl(sizes->absolute, other.absolute), fmaxl(sizes->relative, other.relative)};
}

static void widen_own(Gauge *gauge, long double error, const BmoaReference *reference) {
  if (error > 0)
    sizes_widen(&gauge->own, (Sizes){error, error / magnitude_of(reference)});
}

void gauge_add_errors(Gauge *gauge, const long double errors[2], const BmoaReference *reference) {
  widen_own(gauge, fminl(errors[0], errors[1]), reference);
}

static void add_real(Gauge *gauge, const Change *change, const Verdict *verdict) {
  const Difference *difference = &change->difference;
  bool is_slight = difference->relative <= largest_relative_tolerance;
  sizes_widen(&gauge->tolerance, is_slight ? (Sizes){.relative = difference->relative}
                                           : (Sizes){.absolute = difference->absolute});
  long double own_error = shows_own_error(verdict) ? verdict->own_error : 0;
  widen_own(gauge, own_error, &verdict->reading.value);
  long double times = times_rounding(change, own_error);
  if (times <= room_for_luck)
    return;
  sizes_widen(&gauge->beyond, (Sizes){difference->absolute, difference->relative});
  gauge->beyond_is_judged |= verdict->outcome != OUTCOME_UNKNOWN;
  if (verdict->outcome == OUTCOME_DEGRADATION)
    gauge->lost_beyond = fmaxl(gauge->lost_beyond, fminl(log10l(times), all_digits));
}

void gauge_add(Gauge *gauge, const Change *change, const Verdict *verdict) {
  if (is_real(change)) {
    add_real(gauge, change, verdict);
    return;
  }
  bool is_number = change->kind == CHANGE_VALUE && verdict->reason != REASON_BIT_PATTERN &&
                   verdict->reason != REASON_UNALIGNED;
  Severity severity =
      is_number || change->kind == CHANGE_STATUS ? SEVERITY_SIGNIFICANT : SEVERITY_UNKNOWN;
  gauge->plain = MAX(gauge->plain, severity);
  Mismatch mismatch = change->difference.mismatch;
  bool is_not_finite = mismatch == MISMATCH_NAN || mismatch == MISMATCH_INFINITY;
  if (verdict->outcome == OUTCOME_DEGRADATION ||
      (is_not_finite && value_is_finite(change->values[0])))
    gauge->lost_plainly = all_digits;
  else
    gauge->may_have_lost |= verdict->outcome == OUTCOME_UNKNOWN;
}

/* Among many elements, a few will have small errors of their own and ordinary deviations. */
static bool exceeds_noise(const Gauge *gauge) {
  return gauge->beyond.absolute > room_in_array * gauge->own.absolute ||
         gauge->beyond.relative > room_in_array * gauge->own.relative;
}

unsigned gauge_needs(const Gauge *gauge, const Reference *references, size_t count) {
  bool lacks_sample = checks_find(references, count, CHECK_UP) < count &&
                      checks_find(references, count, CHECK_DOWN) == count;
  return lacks_sample && exceeds_noise(gauge) ? NEEDS_CHECK(CHECK_DOWN) : 0;
}

Severity gauge_severity(const Gauge *gauge) {
  Severity beyond = gauge->beyond_is_judged ? SEVERITY_SIGNIFICANT : SEVERITY_UNKNOWN;
  return exceeds_noise(gauge) ? MAX(beyond, gauge->plain) : gauge->plain;
}

long double gauge_digits_lost(const Gauge *gauge) {
  return fmaxl(gauge->lost_plainly, exceeds_noise(gauge) ? gauge->lost_beyond : 0);
}

bool gauge_is_in_doubt(const Gauge *gauge) {
  return gauge->may_have_lost || (exceeds_noise(gauge) && !gauge->beyond_is_judged);
}

long double prominence(const Change *change, const Verdict *verdict, Severity severity) {
  enum { STATUS, NOISE, TEXT, MISSING, UNJUDGED, INTEGER, SIGNIFICANT, NOT_FINITE };
  if (change->kind != CHANGE_VALUE)
    return change->kind == CHANGE_STATUS ? STATUS : TEXT;
  if (change->difference.mismatch == MISMATCH_MISSING ||
      (verdict->reason == REASON_UNALIGNED && isfinite(change->difference.absolute)))
    return MISSING;
  if (!is_real(change))
    return isfinite(change->difference.absolute) ? INTEGER : NOT_FINITE;
  static const int classes[] = {NOISE, UNJUDGED, SIGNIFICANT};
  long double times = times_rounding(change, shows_own_error(verdict) ? verdict->own_error : 0);
  return classes[severity] + fminl(log1pl(times), all_digits) / (all_digits + 1);
}
