/* Replays the donor's results at one mismatch after the other, until the outputs agree. Then it
 * keeps the sites that matter to them. */
#pragma once

#include "divergence/order.h"

/* A site at which a difference comes in and goes on to an output. */
typedef struct {
  const Replay *replay;
  TraceMismatch first;
  GPtrArray *earlier;      /* of Replay: with these, all that went before it agrees */
  Trial *runs[SIDE_COUNT]; /* they differ through it; NULL if only the whole sides are known to */
  bool is_needed;          /* the other replays do not do without it */
} Entry;

typedef struct {
  GPtrArray *replays;   /* of Replay */
  GArray *entries;      /* of Entry, in the order in which they were found */
  Trial *agreeing;      /* the run with replays that has the donor's outputs; or NULL */
  const char *obstacle; /* or else why there is none */
  bool is_exhausted; /* it is that no traced operation differs any more */
} Replays;

/* `surveys` are those without replays, whose outputs differ. */
Replays *replays_find(const TracedPair *pair, const Traces *surveys, GError **error);
void replays_free(Replays *replays);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replays, replays_free)
