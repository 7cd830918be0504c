/* Looks upstream of a mismatch, at the sites whose executions the sides cannot compare one by one:
 * work that is dealt out otherwise, and code that only one side runs. */
#pragma once

#include "divergence/diagnosis.h"

typedef struct {
  const TracedPair *pair;
  const GPtrArray *earlier; /* of Replay */
  const TraceMismatch *mismatch;
  const Traces *marked; /* runs of order_marking */
} Upstream;

bool is_uneven(const TraceSite *site, Total base, Total changed);

/* Leaves `diagnosis` alone unless one of them flows into the mismatch. */
bool uneven_diagnose(const Upstream *upstream, Diagnosis *diagnosis, GError **error);
