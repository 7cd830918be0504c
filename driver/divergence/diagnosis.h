/* Why a site's results differ, as experiments show. */
#pragma once

#include "divergence/order.h"
#include "support/causes.h"

typedef struct {
  Sign sign;
  /* For each side, the execution that is to blame: the mismatch, or one that it comes from. Its
   * site is 0 if the side has none. */
  BmoaDetail blamed[SIDE_COUNT];
  Shape written;                /* if a library wrote the value, the shape of these `result`s */
  unsigned threads[SIDE_COUNT]; /* for SIGN_SAME_TERMS: how many share the work, over all ranks */
} Diagnosis;

/* The candidate's, if it has one. */
static inline unsigned diagnosis_site(const Diagnosis *diagnosis) {
  const BmoaDetail *blamed = diagnosis->blamed;
  return blamed[CANDIDATE].at.site ? blamed[CANDIDATE].at.site : blamed[BASELINE].at.site;
}

/* With the `earlier` replays, nothing that the sides can compare differs before the mismatch. */
bool diagnose(const TracedPair *pair, const GPtrArray *earlier, const TraceMismatch *mismatch,
              Diagnosis *diagnosis, GError **error);
/* For outputs that still differ with `replays`, though no traced operation does: a library may have
 * written them. If not, it blames no site. */
bool diagnose_outputs(const TracedPair *pair, const GPtrArray *replays, Diagnosis *diagnosis,
                      GError **error);
