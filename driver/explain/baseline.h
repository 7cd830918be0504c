/* The first step: builds both sides and runs them, to learn what is stable and whether it deviates.
 */
#pragma once

#include "explain/explain.h"
#include "reference/blame.h"
#include "repeats/repeats.h"
#include "switches/contrast.h"

typedef struct {
  Contrast contrast;
  Side *sides[SIDE_COUNT];
  Comparator *comparator;
  Repeats *repeats;
  GStrv restated; /* the ids of outputs that only restate the run commands */
} Baseline;

/* What earlier rounds of an analysis have learned. */
typedef struct {
  unsigned least_runs;     /* of each side; 0 for as few as the program needs */
  GPtrArray *varying_runs; /* as repeats_recheck leaves them */
} Caution;

/* The engines are as for `explain`. */
Baseline *baseline_establish(Engine *engine, Engine *other, const ExplainOptions *options,
                             const Caution *caution, GError **error);
void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

/* In any output, whatever the goal. */
bool baseline_deviates(const Baseline *baseline);
bool baseline_misses_goal(const Baseline *baseline);
/* The references that the outputs are judged against; none if the sides agree. */
References *baseline_references(const Baseline *baseline, const ExplainOptions *options,
                                GError **error);
/* Where the deviating outputs lose their digits. */
Blame *baseline_blame(const Baseline *baseline, const ExplainOptions *options,
                      const References *references, GError **error);

/* What the sides observe. `other` is the baseline's engine, or NULL for the strict build. */
Observed baseline_observed(const ExplainOptions *options, const Engine *other);
