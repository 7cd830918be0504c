/* The experiment that shows what a build prints about itself: see marked_source.h. */
#pragma once

#include "repeats/repeats.h"

/* Whether the side holds the time of day at which it was compiled, as each variant then will. */
bool side_may_hold_its_time(const SideBuild *side);

/* Runs `side` with marks on what `other` lacks. `*marked` stays NULL if there is nothing to mark,
 * or if that does not build. `plain` is the side's own run. */
bool marked_build_try(const SideBuild *side, const SideBuild *other, const Trial *plain,
                      Trial **marked, GError **error);
