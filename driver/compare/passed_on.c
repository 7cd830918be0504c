#include "compare/passed_on.h"

#include "compare/checks.h"
#include "compare/observed.h"
#include "compare/reference.h"

#include <math.h>

/* What the runs put out in one place. */
typedef struct {
  Value natives[CHECK_COUNT]; /* by check; that of CHECK_NONE is the last reference's */
  unsigned notes;
  unsigned needs;
  Reason problem;
} Sightings;

/* The reference, as offsets from one of the sightings. */
typedef struct {
  Value anchor;
  long double up, down, middle, last_place;
} Estimate;

static void note_problem(Sightings *seen, Reason problem) {
  seen->problem = seen->problem ? seen->problem : problem;
}

static void take_native(Sightings *seen, Check check, const Reading *reading) {
  seen->natives[check] = reading->native;
  if (!reading->native.type)
    note_problem(seen, reading->problem ? reading->problem : REASON_REFERENCE_UNALIGNED);
  else if (!value_is_finite(reading->native) && check >= CHECK_NEAREST_UP)
    note_problem(seen, REASON_REFERENCE_NOT_FINITE);
}

static Sightings sightings_of(const Reference *references, const Reading *readings, size_t count) {
  const Reference *last = &references[count - 1];
  Sightings seen = {.notes = observation_notes(last->run)};
  if (json_array_size(json_object_get(last->run->shadow, "unhandled")))
    seen.problem = REASON_UNHANDLED;
  take_native(&seen, CHECK_NONE, &readings[count - 1]);
  if (seen.problem)
    return seen;
  for (Check check = CHECK_LOST; check < CHECK_COUNT; check++) {
    if (check == CHECK_CASTS || check == CHECK_MEASURED_CASTS ||
        (check == CHECK_NEAREST_CASTS && !(seen.notes & (BMOA_HAS_CASTS | BMOA_MEASURES_CASTS))))
      continue;
    size_t index = checks_find(references, count, check);
    if (index == count || (check >= CHECK_NEAREST_UP && references[index].bits != last->bits))
      seen.needs |= NEEDS_CHECK(check);
    else if (check == CHECK_UP || check == CHECK_DOWN)
      seen.natives[check] = readings[index].native;
    else
      take_native(&seen, check, &readings[index]);
    if (index < count && check >= CHECK_NEAREST_UP &&
        observation_notes(references[index].run) & BMOA_ENDS_SPOILED)
      note_problem(&seen, REASON_RANGE);
  }
  if (seen.needs)
    seen.problem = REASON_UNCHECKED;
  else if (seen.problem == REASON_RANGE && last->kind == REFERENCE_WIDE)
    seen.needs = NEEDS_PRECISION;
  return seen;
}

static long double offset_of(const Estimate *estimate, Value value) {
  return value_approximate(value) - value_approximate(estimate->anchor);
}

static long double shadow_between(const Estimate *estimate, Value nearest, Value magnified) {
  long double rest =
      (value_approximate(magnified) - value_approximate(nearest)) / BMOA_MAGNIFICATION;
  return offset_of(estimate, nearest) + rest;
}

static Estimate estimate_of(const Sightings *seen) {
  const Value *natives = seen->natives;
  Estimate estimate = {.anchor = natives[CHECK_NEAREST_UP]};
  estimate.up = shadow_between(&estimate, natives[CHECK_NEAREST_UP], natives[CHECK_MAGNIFIED_UP]);
  estimate.down =
      shadow_between(&estimate, natives[CHECK_NEAREST_DOWN], natives[CHECK_MAGNIFIED_DOWN]);
  estimate.middle = (estimate.up + estimate.down) / 2;
  long double size = value_approximate(estimate.anchor);
  estimate.last_place =
      size == 0 ? 0 : ldexpl(1, ilogbl(size) + 1 - type_precision(estimate.anchor.type));
  return estimate;
}

/* If the value left with this shadow and came straight out, the check for lost shadows has put out
 * one of two known numbers. Otherwise something has computed with it after it left, and the
 * estimate is good only to about what that check moved it by. */
static long double doubt_of(const Sightings *seen, const Estimate *estimate) {
  enum { SHARE_OF_MISS = 8 };
  long double unit = estimate->last_place;
  long double below = unit > 0 ? floorl(estimate->middle / unit) * unit : 0;
  long double lost = offset_of(estimate, seen->natives[CHECK_LOST]);
  long double miss = INFINITY;
  for (int step = 0; step < 2; step++) {
    long double nearest = below + (step * unit);
    miss = fminl(miss, fabsl(lost - nearest - (BMOA_LOST_FACTOR * (estimate->middle - nearest))));
  }
  return miss <= unit ? unit / BMOA_MAGNIFICATION : (2 * unit) + (miss / SHARE_OF_MISS);
}

/* Casts count only where they change more than the last place. */
static long double offset_with_casts(const Sightings *seen, const Estimate *estimate) {
  Value rounded = seen->natives[CHECK_NEAREST_CASTS];
  long double offset = rounded.type ? offset_of(estimate, rounded) : estimate->middle;
  return fabsl(offset - estimate->middle) > estimate->last_place ? offset : estimate->middle;
}

/* Runs that verdict_of can judge, as if they had recorded the shadows. */
typedef struct {
  Reference references[CHECK_COUNT];
  Reading readings[CHECK_COUNT];
  size_t count;
} Evidence;

static void add_shadow(Evidence *evidence, Check check, const Sightings *seen, Value anchor,
                       long double offset) {
  evidence->references[evidence->count] = (Reference){.kind = REFERENCE_MPFR, .check = check};
  BmoaReference value = reference_near(anchor, offset);
  Reading *reading = &evidence->readings[evidence->count++];
  *reading = reading_of(&value);
  reading->native = seen->natives[check];
  reading->notes = seen->notes;
}

static Verdict judge_sightings(Value base, Value changed, const Sightings *seen,
                               Evidence *evidence) {
  Estimate estimate = estimate_of(seen);
  long double casts = offset_with_casts(seen, &estimate);
  add_shadow(evidence, CHECK_LOST, seen, estimate.anchor,
             estimate.middle + doubt_of(seen, &estimate));
  add_shadow(evidence, CHECK_MEASURED_CASTS, seen, estimate.anchor, casts);
  add_shadow(evidence, CHECK_CASTS, seen, estimate.anchor, casts);
  add_shadow(evidence, CHECK_UP, seen, estimate.anchor, estimate.up);
  add_shadow(evidence, CHECK_DOWN, seen, estimate.anchor, estimate.down);
  add_shadow(evidence, CHECK_NONE, seen, estimate.anchor, estimate.middle);
  Verdict verdict =
      verdict_of(base, changed, evidence->references, evidence->readings, evidence->count);
  verdict.needs = 0;
  verdict.settled = true;
  return verdict;
}

static bool has_shadows(const Reference *references, size_t count) {
  return count && !references[count - 1].check && references[count - 1].kind != REFERENCE_STABLE;
}

static Verdict judge_exact_values(Value base, Value changed, const Reference *references,
                                  const Reading *readings, size_t count) {
  if (!value_is_finite(base) || !value_is_finite(changed))
    return verdict_unknown(REASON_NOT_FINITE);
  if (!has_shadows(references, count))
    return verdict_of(base, changed, references, readings, count);
  Sightings seen = sightings_of(references, readings, count);
  if (seen.problem) {
    Verdict verdict = verdict_unknown(seen.problem);
    verdict.needs = seen.needs;
    return verdict;
  }
  Evidence evidence = {0};
  for (size_t i = 0; i < count; i++)
    if (references[i].check && references[i].kind == REFERENCE_STABLE) {
      evidence.references[evidence.count] = references[i];
      evidence.readings[evidence.count++] = readings[i];
    }
  return judge_sightings(base, changed, &seen, &evidence);
}

Verdict passed_on_verdict(Value base, Value changed, long double blur, const Reference *references,
                          const Reading *readings, size_t count) {
  /* Both values and the reference are blurred, and a verdict needs room to spare. */
  enum { BLURS = 4 };
  Verdict verdict = judge_exact_values(base, changed, references, readings, count);
  verdict.reading.blur = blur;
  bool has_reference = verdict.outcome != OUTCOME_UNKNOWN || verdict.reason == REASON_LOST;
  return blur > 0 && has_reference &&
                 outcome_margin(base, changed, &verdict.reading.value) < BLURS * blur
             ? verdict_unknown(REASON_FEW_DIGITS)
             : verdict;
}

Reading passed_on_reading(const Reference *references, const Reading *readings, size_t count) {
  if (!has_shadows(references, count))
    return readings[count - 1];
  Sightings seen = sightings_of(references, readings, count);
  if (seen.problem)
    return (Reading){.problem = seen.problem};
  Estimate estimate = estimate_of(&seen);
  return (Reading){.value = reference_near(estimate.anchor, estimate.middle),
                   .native = seen.natives[CHECK_NONE]};
}
