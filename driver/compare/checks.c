#include "compare/checks.h"

#include "compare/reference.h"

#include <math.h>

const char *const check_names[CHECK_COUNT] = {
    [CHECK_STAND_IN] = "stand-in",
    [CHECK_STRICT] = "strict",
    [CHECK_OTHER_STRICT] = "other-strict",
    [CHECK_OTHER_SIDE] = "other-side",
    [CHECK_LOST_DOWN] = BMOA_CHECK_LOST_DOWN,
    [CHECK_LOST] = BMOA_CHECK_LOST,
    [CHECK_CASTS] = BMOA_CHECK_CASTS,
    [CHECK_MEASURED_CASTS] = BMOA_CHECK_MEASURED_CASTS,
    [CHECK_UP] = BMOA_CHECK_UP,
    [CHECK_DOWN] = BMOA_CHECK_DOWN,
    [CHECK_NEAREST_UP] = BMOA_CHECK_NEAREST BMOA_CHECK_UP,
    [CHECK_MAGNIFIED_UP] = BMOA_CHECK_MAGNIFIED BMOA_CHECK_UP,
    [CHECK_NEAREST_DOWN] = BMOA_CHECK_NEAREST BMOA_CHECK_DOWN,
    [CHECK_MAGNIFIED_DOWN] = BMOA_CHECK_MAGNIFIED BMOA_CHECK_DOWN,
    [CHECK_NEAREST_CASTS] = BMOA_CHECK_NEAREST BMOA_CHECK_CASTS};

/* A check is one sample of how far the reference may be off, so a verdict needs room to spare. */
static const long double room = 4;
/* Two checks in one run could partly cancel. */
static const long double room_for_two = 64;
/* Two sizes that are this far apart have different causes. */
static const long double far_more = 1024;
/* An output that casts change by this share is made of their rounding errors. */
static const long double share_of_casts = 1.0L / 16;

/* One value, and what all runs say of it. */
typedef struct {
  Value base, changed;
  const Reference *references;
  const Reading *readings;
  size_t count;
  const Reading *by_check[CHECK_COUNT]; /* NULL where there was no such run */
  long double margin;                   /* how far the reference is from another verdict */
} Evidence;

size_t checks_among(const Reference *references, size_t count) {
  size_t checks = 0;
  while (checks < count && references[checks].check != CHECK_NONE)
    checks++;
  return checks;
}

size_t checks_find(const Reference *references, size_t count, Check check) {
  size_t index = 0;
  while (index < count && references[index].check != check)
    index++;
  return index;
}

Reason checks_objection_to_stand_in(const Reference *references, const Reading *readings,
                                    size_t count) {
  size_t stand_in = checks_find(references, count, CHECK_STAND_IN);
  if (stand_in == count ||
      (references[count - 1].kind == REFERENCE_STABLE && !references[count - 1].check))
    return REASON_NONE;
  if (readings[stand_in].problem)
    return readings[stand_in].problem;
  size_t strict = checks_find(references, count, CHECK_STRICT);
  return strict == count || readings[strict].problem ||
                 reference_distance(&readings[strict].value, &readings[stand_in].value) != 0
             ? REASON_STAND_IN
             : REASON_NONE;
}

static const Reference *reference_of(const Evidence *evidence, const Reading *reading) {
  return &evidence->references[reading - evidence->readings];
}

/* The reading of the same precision that `check` checks, or NULL. */
static const Reading *checked_by(const Evidence *evidence, const Reading *check) {
  const Reference *own = reference_of(evidence, check);
  for (size_t i = checks_among(evidence->references, evidence->count); i < evidence->count; i++)
    if (evidence->references[i].kind == own->kind && evidence->references[i].bits == own->bits)
      return &evidence->readings[i];
  return NULL;
}

static long double size_of(const Reading *reading) {
  return reference_distance(&reading->value, &(BmoaReference){0});
}

/* Relative to the value. */
static long double last_place(BmoaType type) {
  return bmoa_is_integer(type)     ? 0
         : type == BMOA_TYPE_HALF  ? 0x1p-10L
         : type == BMOA_TYPE_FLOAT ? FLT_EPSILON
                                   : DBL_EPSILON;
}

static bool strict_builds_differ(const Evidence *evidence) {
  const Reading *own = evidence->by_check[CHECK_STRICT];
  const Reading *other = evidence->by_check[CHECK_OTHER_STRICT];
  return other && (!own || own->problem || other->problem ||
                   reference_distance(&own->value, &other->value) != 0);
}

/* A shadowed run also computes what its strict build does, until a shadow overrules a branch. */
static bool left_strict(const Evidence *evidence, const Reading *shadowed, const Reading *strict) {
  bool may_have_branched = shadowed->notes & NOTE_DIVERGED;
  if (!strict || strict->problem || !shadowed->native.type ||
      (may_have_branched && !strict_builds_differ(evidence)))
    return false;
  if (!value_is_finite(shadowed->native))
    return true;
  /* The two may differ in a last bit, where only the strict build folds a call of libm. */
  long double noise = fmaxl(reference_error(&shadowed->value, shadowed->native),
                            size_of(shadowed) * last_place(evidence->base.type));
  return reference_error(&strict->value, shadowed->native) > far_more * noise;
}

static bool holds_across(const Evidence *evidence, const Reading *check, const Reading *checked,
                         long double spare) {
  if (!checked || !reading_has_number(check) || !reading_has_number(checked))
    return false;
  long double moved = reference_distance(&check->value, &checked->value);
  return moved == 0 || (!bmoa_is_integer(evidence->base.type) && spare * moved <= evidence->margin);
}

/* One run makes two checks at once. Only if it moves the reference must they be told apart. */
static bool is_required(const Evidence *evidence, Check check) {
  unsigned notes = evidence->readings[evidence->count - 1].notes;
  const Reading *both = evidence->by_check[CHECK_LOST_DOWN];
  switch (check) {
  case CHECK_LOST_DOWN:
    return !both && !(evidence->by_check[CHECK_LOST] && evidence->by_check[CHECK_DOWN]);
  case CHECK_LOST:
  case CHECK_DOWN:
    return evidence->by_check[check] ||
           (both && !holds_across(evidence, both, checked_by(evidence, both), room_for_two));
  case CHECK_OTHER_SIDE:
    return strict_builds_differ(evidence);
  case CHECK_CASTS:
    return notes & BMOA_HAS_CASTS;
  case CHECK_MEASURED_CASTS:
    return notes & BMOA_MEASURES_CASTS;
  default:
    return true;
  }
}

static bool holds_with_casts(const Evidence *evidence, Outcome outcome, const Reading *check,
                             const Reading *checked) {
  bool is_measured = reference_of(evidence, check)->check == CHECK_MEASURED_CASTS;
  if (!reading_has_number(check))
    return !is_measured;
  long double moved = reference_distance(&check->value, &checked->value);
  bool counts =
      moved > (is_measured ? 0 : share_of_casts * fmaxl(size_of(check), size_of(checked)));
  return !counts || outcome_against(evidence->base, evidence->changed, &check->value) == outcome;
}

/* Another direction also moves the last bits of `wide`. If those are what shows, the program's own
 * values move far more, or nothing is left of either. */
static bool wide_is_too_short(const Evidence *evidence, const Reading *check,
                              const Reading *checked) {
  if (!reading_has_number(check) || !check->native.type || !value_is_finite(check->native))
    return true;
  long double moved = reference_distance(&check->value, &checked->value);
  long double apart =
      fabsl(value_approximate(evidence->base) - value_approximate(evidence->changed));
  bool is_near_tie = far_more * moved < apart;
  return !is_near_tie && (far_more * moved > size_of(checked) ||
                          reference_error(&checked->value, check->native) > far_more * moved);
}

static Reason objection_of(const Evidence *evidence, Check which, Verdict *verdict) {
  const Reading *last = &evidence->readings[evidence->count - 1];
  const Reading *check = evidence->by_check[which];
  const Reading *checked = check ? checked_by(evidence, check) : NULL;
  if (!checked || !reading_has_number(checked)) {
    verdict->needs |= NEEDS_CHECK(which);
    return which == CHECK_OTHER_SIDE ? REASON_SIDES : REASON_UNCHECKED;
  }
  if (which == CHECK_CASTS || which == CHECK_MEASURED_CASTS)
    return holds_with_casts(evidence, verdict->outcome, check, checked) ? REASON_NONE
                                                                        : REASON_CASTS;
  bool holds = holds_across(evidence, check, checked, room);
  if (which == CHECK_OTHER_SIDE &&
      (!holds || left_strict(evidence, check, evidence->by_check[CHECK_OTHER_STRICT]))) {
    verdict->needs |= checked == last ? 0 : NEEDS_CHECK(which);
    return REASON_SIDES;
  }
  if (holds)
    return REASON_NONE;
  if (which == CHECK_LOST || reference_of(evidence, check)->kind != REFERENCE_WIDE)
    return REASON_LOST;
  if (checked != last) {
    verdict->needs |= NEEDS_CHECK(which);
    return REASON_UNCHECKED;
  }
  if (!wide_is_too_short(evidence, check, checked))
    return REASON_ROUNDING;
  verdict->needs |= NEEDS_PRECISION;
  return REASON_ROUNDING;
}

void checks_apply(Verdict *verdict, Value base, Value changed, const Reference *references,
                  const Reading *readings, size_t count) {
  const Reading *last = &readings[count - 1];
  Evidence evidence = {base,     changed, references,
                       readings, count,   .margin = outcome_margin(base, changed, &last->value)};
  size_t checks = checks_among(references, count);
  for (size_t i = 0; i < checks; i++)
    evidence.by_check[references[i].check] = &readings[i];

  Reason reason = left_strict(&evidence, last, evidence.by_check[CHECK_STRICT]) ? REASON_OTHER_RUN
                                                                                : REASON_NONE;
  /* An objection that no further run can lift ends the matter. */
  for (Check check = CHECK_OTHER_SIDE; check <= CHECK_DOWN && (!reason || verdict->needs);
       check++) {
    unsigned needed = verdict->needs;
    verdict->needs = 0;
    Reason own =
        is_required(&evidence, check) ? objection_of(&evidence, check, verdict) : REASON_NONE;
    bool is_final = own && !verdict->needs;
    reason = is_final || !reason ? own : reason;
    verdict->needs |= is_final ? 0 : needed;
  }
  /* Without any check, the caller has asked for the reference as it is. */
  if (reason && checks) {
    verdict->outcome = OUTCOME_UNKNOWN;
    verdict->reason = verdict->reading.problem = reason;
    verdict->sensitive = false;
    verdict->settled = !(verdict->needs & NEEDS_PRECISION);
  }
}
