/* Whether a deviation made a result more or less accurate. Pure functions. */
#pragma once

#include "compare/value.h"

typedef enum {
  OUTCOME_IMPROVEMENT,
  OUTCOME_DEGRADATION,
  OUTCOME_NEUTRAL,
  OUTCOME_UNKNOWN,
  OUTCOME_COUNT
} Outcome;

const char *outcome_name(Outcome outcome);

/* Which value is nearer to `reference`. Unknown unless all three are finite. */
Outcome outcome_against(Value base, Value changed, const BmoaReference *reference);

/* The outcome that two successive precisions agree on, by a margin larger than their own
 * difference; otherwise unknown. */
Outcome outcome_confirmed(Value base, Value changed, const BmoaReference *lower,
                          const BmoaReference *higher);

/* How far `reference` is from the midpoint of two finite values, at which the outcome turns. It is
 * infinite if they are equal. */
long double outcome_margin(Value base, Value changed, const BmoaReference *reference);

/* Several outputs have no common unit, so none makes up for another: the worst outcome counts, in
 * the order degradation, unknown, improvement, neutral. Neutral if there are none. */
Outcome outcome_of_outputs(const size_t counts[OUTCOME_COUNT]);

/* The elements of one array do have a common unit. Where some improve and others degrade, the RMS
 * error decides: `growth` is how much their sum of squared errors grew. */
Outcome outcome_of_elements(const size_t counts[OUTCOME_COUNT], long double growth);
