/* Finds the first execution whose results differ, by running again to look closer. */
#pragma once

#include "divergence/order.h"

#define ALL_EXECUTIONS G_MAXUINT64

/* For each site, up to which execution it is compared. */
guint64 *site_limits_new(const Sites *sites, guint64 limit);
/* Lowers each site's limit to where two surveys of one side part, as they do at a timing. */
void limit_to_repeatable(const Sites *sites, const Traces *surveys, guint64 *limits);

/* `surveys` were made with `replays`. Of each site, the executions up to its limit count.
 * Returns an array of TraceMismatch: the first, if there is one, and then any later ones that came
 * to light and have the same operands on both sides. */
GArray *first_mismatches(const TracedPair *pair, const GPtrArray *replays, const Traces *surveys,
                         const guint64 *limits, GError **error);

/* Whether the operation itself gave other results, with nothing hidden that it could depend on. */
bool mismatch_is_self_evident(const Sites *sites, const TraceMismatch *mismatch);
