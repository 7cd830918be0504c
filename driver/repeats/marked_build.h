/* The experiment that shows what a build prints about itself: see marked_source.h. */
#pragma once

#include "repeats/marked_source.h"
#include "repeats/repeats.h"

/* Whether the side holds the time of day at which it was compiled, as each variant then will. */
bool side_may_hold_its_time(const SideBuild *side);

/* Either is NULL if there is nothing to mark, or if that does not build. */
typedef struct {
  Trial *own;
  Trial *crossed; /* the same marked sources with the other side's flags */
} MarkedRuns;

void marked_runs_clear(MarkedRuns *runs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MarkedRuns, marked_runs_clear)

/* Runs `side` with marks on what `other` lacks. `runs` starts empty. */
bool marked_build_try(const SideBuild *side, const SideBuild *other, MarkRules rules,
                      MarkedRuns *runs, GError **error);
