/* The steps from a deviation to its cause and its cure, in their order. */
#pragma once

#include "explain/explain.h"
#include "explain/pairs.h"
#include "explain/remedy.h"

typedef struct {
  Suspects *suspects;
  Broad *broad;
  MechanismPairs *pairs;
  Culprits *culprits; /* NULL unless `broad` has found mechanisms */
  GArray *files;      /* of FileCulprit */
  /* Each may be NULL, or not hold. */
  Remedy *flags, *fix, *pragmas;
  bool narrow_fix_failed; /* so that `fix` is a broader one */
} Attribution;

Attribution *attribute(const Contrast *contrast, const ExplainOptions *options, GError **error);
void attribution_free(Attribution *attribution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attribution, attribution_free)

/* Whether no deadline cut it short. */
bool attribution_is_complete(const Attribution *attribution);
/* The narrowest remedy that holds, or NULL. */
Remedy *attribution_best_remedy(const Attribution *attribution);
/* What does not add up, as a rare instability could explain; or NULL. */
const char *attribution_contradiction(const Attribution *attribution);
