/* Finds mechanisms that make the sides agree when they are off everywhere in the suspects. It
 * guesses them from what the passes rewrote, and tries more only if the guess fails. */
#pragma once

#include "explain/narrow.h"
#include "explain/suspects.h"

typedef struct {
  /* What the later steps compare. With a leftover against strict, its baseline is the run with
   * everything off. */
  Contrast contrast;
  Catalog *catalog;
  Prober *builds;
  Prober *screen; /* with `off` switched off, or NULL */
  bool found;     /* the sides agree with `off` */
  bool complete;  /* the deadline did not end the search */
  BmoaMechanisms off;
  BmoaMechanisms present; /* all that could be switched */
  Needs *by_flag;         /* those of `off` that only a flag switches, or NULL */
  Pair *by_flag_off;      /* what their pairs are against */
  Pair *leftover;         /* the sides with everything off, if they differ; or NULL */
} Broad;

/* `screens`: functions will be searched, so a screen may pay. */
Broad *broad_find(const Contrast *contrast, const Suspects *suspects, bool screens, gint64 deadline,
                  GError **error);
void broad_free(Broad *broad);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Broad, broad_free)

static inline BmoaMechanisms broad_by_policy(const Broad *broad) {
  return broad->off & mechanisms_of_stage(BMOA_STAGE_PLUGIN);
}
