/* Mechanisms and sets of them. */
#pragma once

typedef enum {
#define BMOA_MECHANISM(id, ...) BMOA_##id,
#include "mechanisms.def"
  BMOA_MECHANISM_COUNT
} BmoaMechanism;

/* What switches a mechanism: a policy, or a flag of the front end, the back end or the link. */
typedef enum {
  BMOA_STAGE_PLUGIN,
  BMOA_STAGE_FRONT_END,
  BMOA_STAGE_BACK_END,
  BMOA_STAGE_LINK
} BmoaStage;

typedef unsigned BmoaMechanisms;
#define BMOA_ONLY(mechanism) (1U << (mechanism))
#define BMOA_ALL_MECHANISMS (BMOA_ONLY(BMOA_MECHANISM_COUNT) - 1)

/* The language allows these in any build, so a strict build and a policy's `[*]` keep them. They go
 * off only where two strict builds disagree. */
#define BMOA_KEPT_BY_STRICT (BMOA_ONLY(BMOA_CONSTANT_FOLDING) | BMOA_ONLY(BMOA_EXCESS_PRECISION))
