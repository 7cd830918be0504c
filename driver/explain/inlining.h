/* A switch that also stops inlining may restore the bits by that alone. Then it has shown neither
 * its function nor a mechanism. */
#pragma once

#include "explain/culprits.h"

/* Tries each culprit that has such a switch with a placebo, which only stops the inlining. If that
 * restores too, the culprit gives way to a function that holds its inlined code, or to its file. */
bool inlining_control(Culprits *culprits, const Broad *broad, GError **error);

/* Sets the catalog's grafts to the first kind whose compiles, with `fixed`, give the outputs of the
 * real ones; or to none. */
bool inlining_choose_grafts(const Broad *broad, const Plan *fixed, GError **error);
