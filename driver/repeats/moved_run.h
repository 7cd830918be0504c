/* The experiment that shows which outputs are addresses, where the system does not vary those. */
#pragma once

#include "repeats/repeats.h"

/* Runs `side` linked at another address. `*moved` stays NULL if its own run `plain` was placed at
 * random, or if it does not link or end as before. */
bool moved_run_try(const SideBuild *side, const Trial *plain, Trial **moved, GError **error);
