#include "compare/verdict.h"

#include "compare/reference.h"

const char *reason_text(Reason reason) {
  static const char *const texts[] = {
      [REASON_NO_REFERENCE] = "no reference was computed",
      [REASON_NO_NUMBER] = "it is not a number of a known type",
      [REASON_MISSING] = "only one build puts it out",
      [REASON_NOT_FINITE] = "a NaN or an infinity has no error to compare",
      [REASON_BIT_PATTERN] = "it is printed as a bit pattern, which has no error to compare",
      [REASON_UNALIGNED] = "the two builds' outputs do not line up",
      [REASON_REFERENCE_STOPPED] = "the reference run did not end",
      [REASON_REFERENCE_UNALIGNED] = "the reference run's outputs do not line up with the others",
      [REASON_REFERENCE_NOT_FINITE] = "the reference is a NaN or an infinity",
      [REASON_UNHANDLED] = "an operation without a shadow rule may have spoiled the reference",
      [REASON_RANGE] = "the reference overflowed or underflowed",
      [REASON_DISAGREEMENT] = "two successive precisions do not agree on it"};
  return texts[reason];
}

Reading reading_of(const BmoaReference *shadow) {
  Reading reading = {REASON_NONE, reference_validated(shadow)};
  if (shadow->spoiled & BMOA_SPOILED_BY_UNHANDLED)
    reading.problem = REASON_UNHANDLED;
  else if (shadow->spoiled)
    reading.problem = REASON_RANGE;
  else if (!reference_is_finite(&reading.value))
    reading.problem = REASON_REFERENCE_NOT_FINITE;
  return reading;
}

Verdict verdict_unknown(Reason reason) {
  return (Verdict){.outcome = OUTCOME_UNKNOWN,
                   .reason = reason,
                   .settled = true,
                   .reading = {.problem = reason}};
}

/* Whether more precision may get past the last reading's problem. `lower` may be NULL. */
static bool may_climb(const Reading *lower, const Reading *last) {
  if (last->problem == REASON_UNHANDLED || last->problem == REASON_REFERENCE_STOPPED)
    return false;
  return last->problem == REASON_RANGE || (lower && lower->problem != last->problem);
}

static void note_sensitivity(Verdict *verdict, Value base, Value changed, const Reading *readings,
                             size_t count, size_t confirmed) {
  Outcome seen = verdict->outcome;
  for (size_t i = 0; i < count; i++) {
    Outcome *own = &verdict->by_each[i];
    if (i + confirmed >= count)
      *own = verdict->outcome;
    else
      *own = readings[i].problem ? OUTCOME_UNKNOWN
                                 : outcome_against(base, changed, &readings[i].value);
    if (*own != OUTCOME_UNKNOWN) {
      verdict->sensitive |= seen != OUTCOME_UNKNOWN && seen != *own;
      seen = *own;
    }
  }
}

Verdict verdict_of(Value base, Value changed, const Reference *references, const Reading *readings,
                   size_t count) {
  bool finite = value_is_finite(base) && value_is_finite(changed);
  Verdict verdict = verdict_unknown(finite ? REASON_NO_REFERENCE : REASON_NOT_FINITE);
  if (count)
    verdict.reading = readings[count - 1];
  if (!count || !finite)
    return verdict;
  const Reading *last = &readings[count - 1];
  /* Another algorithm is no lower precision. */
  const Reading *lower =
      count > 1 && references[count - 2].kind != REFERENCE_STABLE ? last - 1 : NULL;
  if (!last->problem && !(lower && lower->problem))
    verdict.outcome =
        outcome_confirmed(base, changed, &(lower ? lower : last)->value, &last->value);
  bool known = verdict.outcome != OUTCOME_UNKNOWN;
  verdict.reason = known ? REASON_NONE : last->problem ? last->problem : REASON_DISAGREEMENT;
  verdict.settled = known || (last->problem && !may_climb(lower, last));
  note_sensitivity(&verdict, base, changed, readings, count, known ? (lower ? 2 : 1) : 0);
  return verdict;
}
