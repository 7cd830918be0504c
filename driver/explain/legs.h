/* Every comparison goes through strict builds:
 *
 *   baseline <-> strict baseline <-> strict candidate <-> candidate
 *
 * Switches explain the outer legs. Against the strict build, there is only the last. */
#pragma once

#include "divergence/divergence.h"
#include "explain/attribute.h"

/* An outer leg whose ends differ. */
typedef struct {
  /* Its contrast is of this side's strict build and the side itself. SIDE_COUNT stands for both
   * legs as one: its contrast is of the two sides, with each switch applied to both. */
  SideIndex side;
  Attribution *attribution;
  /* For both legs as one: for each of the largest culprits, a bit for each side that it changes. */
  unsigned changed_sides[FEW_CULPRITS];
} Leg;

typedef struct {
  const Contrast *whole;
  /* For each side, its strict build and itself. A side that is strict already has no sides here. */
  Contrast ends[SIDE_COUNT];
  GArray *outer; /* of Leg */
  /* Of Leg: those that only pick among the outcomes of an invalid conversion. Their fixes hold. */
  GArray *undefined;
  PairResults pairs;    /* of all those */
  BmoaMechanisms alike; /* they change both sides' outputs, in the same way */

  Contrast middle;
  bool middle_differs;
  Divergence *divergence;    /* if it does, or undefined behaviour parts an outer leg; or NULL */
  Divergence *folded;        /* if constant-folding is a cause in an outer leg; otherwise NULL */
  Suspects *middle_suspects; /* or NULL */
  GArray *middle_files;      /* of FileCulprit, or NULL */

  Side *built[SIDE_COUNT]; /* the strict sides that it owns */
} Legs;

/* Borrows `whole`, whose runs differ. */
Legs *legs_explain(const Contrast *whole, const ExplainOptions *options, GError **error);
/* Fills in `pairs` and `folded`. A deviation that exceeds rounding may be undefined behaviour. */
bool legs_conclude(Legs *legs, const ExplainOptions *options, bool exceeds_rounding,
                   GError **error);
void legs_free(Legs *legs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Legs, legs_free)

/* These accept NULL. */
bool legs_are_complete(const Legs *legs);
/* As attribution_contradiction. */
const char *legs_contradiction(const Legs *legs);
