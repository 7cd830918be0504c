/* Tallies how far runs differ at each position, and turns that into allowances. */
#pragma once

#include "compare/variation.h"

/* Between which runs a difference was seen. */
typedef enum {
  SEEN_IN_BASELINE,
  SEEN_IN_CANDIDATE,
  SEEN_IN_VARIANT,
  SEEN_WITH_JUMPING_CLOCK,
  SEEN_IN_MARKED_BUILD,
  /* These add no position. */
  SEEN_ACROSS,        /* the baseline and some run of the candidate */
  SEEN_ACROSS_CLOCKS, /* the baseline with a jumping clock, and the candidate */
  SEEN_DEVIATING      /* the two sides, beyond what spreads_allow_variation allows */
} Sighting;

typedef struct Spreads Spreads;

Spreads *spreads_new(void);
void spreads_free(Spreads *spreads);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spreads, spreads_free)

/* Returns whether the spot wants this sample as an example. */
bool spreads_add(Spreads *spreads, const Sample *sample, Sighting sighting);
/* Takes `entry`, which may end up in `list` with a reason and a count. */
void spreads_add_example(Spreads *spreads, const Sample *sample, json_t *entry, json_t *list);
/* Follows the samples of each two runs. */
void spreads_end_comparison(Spreads *spreads, Sighting sighting);
/* Whether comparisons with this sighting could change any allowance. */
bool spreads_need(const Spreads *spreads, Sighting sighting);
bool spreads_have(const Spreads *spreads, const Position *position);
bool spreads_are_empty(const Spreads *spreads);

/* The allowances by which the sides are judged. */
void spreads_allow_variation(const Spreads *spreads, Variation *variation);
/* The final ones, once the deviations have been added. Also lists the examples. */
void spreads_allow_agreement(const Spreads *spreads, Variation *variation);
bool spreads_are_marginal(const Spreads *spreads);
