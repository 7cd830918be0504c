/* Replays the donor's results at one mismatch after the other, until the outputs agree. Then it
 * keeps the sites that matter to them. */
#pragma once

#include "divergence/order.h"

/* A replay that was in step, or that the outputs need. */
typedef struct {
  const Replay *replay;
  bool matters;            /* the site's difference goes on to an output */
  bool is_needed;          /* and the other replays do not do without this one */
  Trial *runs[SIDE_COUNT]; /* they differ through it; NULL if only the whole sides are known to */
} Entry;

typedef struct {
  GPtrArray *replays; /* of Replay */
  GArray *entries;    /* of Entry, in the order in which they were found */
  Trial *last;        /* the run with all replays; NULL if there are none */
  /* It has the donor's outputs; or at least all of its floating-point numbers, as when a program
   * also prints how many threads it has. */
  bool confirms;
  const char *obstacle; /* why it does not have all of the outputs; or NULL */
  bool is_exhausted;    /* that is because no traced operation differs any more */
} Replays;

/* The outputs of the pair's surveys differ. */
Replays *replays_find(const TracedPair *pair, GError **error);
/* The first mismatch at a replay's site if only `earlier` go before it. Others that went before it
 * in the search have left their own traces in what it saw. */
bool replay_find_again(const TracedPair *pair, const GPtrArray *earlier, TraceMismatch *first,
                       GError **error);
void replays_free(Replays *replays);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replays, replays_free)
