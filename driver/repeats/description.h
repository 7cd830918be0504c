/* Tells what a build prints about itself from results that merely have its wording. */
#pragma once

#include "repeats/repeats.h"

/* For each of the two sides, whose own runs are `plain`, sets `marked` to a run in which only its
 * description of itself is marked, or leaves it NULL. */
bool description_find(const SideBuild *const sides[2], Trial *const plain[2], Trial *marked[2],
                      GError **error);
