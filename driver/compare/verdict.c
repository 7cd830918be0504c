#include "compare/verdict.h"

#include "compare/checks.h"
#include "compare/reference.h"
#include "compare/severity.h"

const char *reason_text(Reason reason) {
  static const char *const texts[] = {
      [REASON_NO_REFERENCE] = "no reference was computed",
      [REASON_UNDEFINED] = "undefined behaviour gets no verdict",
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
      [REASON_DISAGREEMENT] = "two successive precisions do not agree on it",
      [REASON_UNCHECKED] = "the reference was not checked",
      [REASON_LOST] = "the reference went through code or data without shadows, and was rounded",
      [REASON_ROUNDING] = "the reference changes with the direction of rounding",
      [REASON_CASTS] = "it depends on whether a cast to a shorter type is meant to round",
      [REASON_SIDES] =
          "the two sides differ even when both are strict, and no reference holds for both",
      [REASON_OTHER_RUN] = "the reference run computed other values than the strict build",
      [REASON_FEW_DIGITS] = "it is printed with too few digits to tell",
      [REASON_STAND_IN] =
          "the reference needs clang or flang, whose strict build gives other results"};
  return texts[reason];
}

Reading reading_of(const BmoaReference *shadow) {
  Reading reading = {.value = reference_validated(shadow)};
  if (shadow->spoiled & BMOA_SPOILED_BY_UNHANDLED)
    reading.problem = REASON_UNHANDLED;
  else if (shadow->spoiled)
    reading.problem = REASON_RANGE;
  else if (!reference_is_finite(&reading.value))
    reading.problem = REASON_REFERENCE_NOT_FINITE;
  return reading;
}

bool reading_has_number(const Reading *reading) {
  Reason problem = reading->problem;
  return (!problem || problem == REASON_UNHANDLED || problem == REASON_RANGE) &&
         reference_is_finite(&reading->value);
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

/* Whether MPFR may get past the problem of `wide`, which marks no single values. */
static bool may_be_wides(Reason problem) {
  return problem == REASON_UNHANDLED || problem == REASON_RANGE ||
         problem == REASON_REFERENCE_NOT_FINITE;
}

/* The readings from `first` on are no checks, and the last `confirmed` gave the verdict. */
static void note_sensitivity(Verdict *verdict, Value base, Value changed, const Reading *readings,
                             size_t first, size_t count, size_t confirmed) {
  Outcome seen = verdict->outcome;
  for (size_t i = first; i < count; i++) {
    Outcome own = verdict->outcome;
    if (i + confirmed < count)
      own = readings[i].problem ? OUTCOME_UNKNOWN
                                : outcome_against(base, changed, &readings[i].value);
    verdict->by_each[i] = own;
    if (own != OUTCOME_UNKNOWN) {
      verdict->sensitive |= seen != OUTCOME_UNKNOWN && seen != own;
      seen = own;
    }
  }
}

/* The checks of a `wide` that is in doubt cost far less than those of MPFR, and may do for it. */
static unsigned needs_of_wide(Value base, Value changed, const Reference *references,
                              const Reading *readings, size_t count) {
  const Reading *last = &readings[count - 1];
  if (!reading_has_number(last))
    return may_be_wides(last->problem) ? NEEDS_PRECISION : 0;
  Verdict hoped = {.outcome = outcome_against(base, changed, &last->value)};
  checks_apply(&hoped, base, changed, references, readings, count);
  return hoped.needs | (hoped.reason == REASON_LOST ? 0 : NEEDS_PRECISION);
}

Verdict verdict_of(Value base, Value changed, const Reference *references, const Reading *readings,
                   size_t count) {
  bool finite = value_is_finite(base) && value_is_finite(changed);
  Reason objection =
      finite ? checks_objection_to_stand_in(references, readings, count) : REASON_NONE;
  if (objection)
    return verdict_unknown(objection);
  Verdict verdict = verdict_unknown(finite ? REASON_NO_REFERENCE : REASON_NOT_FINITE);
  verdict.needs = finite ? NEEDS_PRECISION : 0;
  size_t checks = checks_among(references, count);
  if (count > checks)
    verdict.reading = readings[count - 1];
  if (count == checks || !finite)
    return verdict;
  const Reading *last = &readings[count - 1];
  ReferenceKind kind = references[count - 1].kind;
  verdict.own_error = own_rounding_error(base, references, readings, count);
  /* Another algorithm is no lower precision. */
  const Reading *lower =
      count > checks + 1 && references[count - 2].kind != REFERENCE_STABLE ? last - 1 : NULL;
  if (!last->problem && (!lower || (checks ? reading_has_number(lower) : !lower->problem)))
    verdict.outcome =
        outcome_confirmed(base, changed, &(lower ? lower : last)->value, &last->value);
  bool known = verdict.outcome != OUTCOME_UNKNOWN;
  verdict.reason = known ? REASON_NONE : last->problem ? last->problem : REASON_DISAGREEMENT;
  verdict.settled = known || (last->problem && !may_climb(lower, last));
  verdict.needs = verdict.settled ? 0 : NEEDS_PRECISION;
  note_sensitivity(&verdict, base, changed, readings, checks, count, known ? (lower ? 2 : 1) : 0);
  if (known && kind != REFERENCE_STABLE)
    checks_apply(&verdict, base, changed, references, readings, count);
  else if (kind == REFERENCE_WIDE)
    verdict.needs = needs_of_wide(base, changed, references, readings, count);
  return verdict;
}
