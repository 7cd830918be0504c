/* Whether a deviation made a result more or less accurate. Pure functions. */
#pragma once

typedef enum {
  OUTCOME_IMPROVEMENT,
  OUTCOME_DEGRADATION,
  OUTCOME_NEUTRAL,
  OUTCOME_UNKNOWN,
  OUTCOME_COUNT
} Outcome;

const char *outcome_name(Outcome outcome);
