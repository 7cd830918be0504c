/* The controlled pairs that labels rest on: one side with a mechanism, and the same without. */
#pragma once

#include "compare/attribution.h"
#include "explain/culprits.h"

typedef struct {
  BmoaMechanism mechanism;
  bool added;               /* put back where the sides agree; otherwise taken out */
  const Function *function; /* in which; NULL for all suspects */
  Trial *without, *with;
  bool screened;
  CodeEvidence code;
} MechanismPair;

typedef struct {
  GArray *list; /* of MechanismPair */
  PairResults results;
  bool cut_short; /* by the deadline */
} MechanismPairs;

/* With those of the mechanisms that only a flag switches. */
MechanismPairs *pairs_new(const Broad *broad, GError **error);
void pairs_free(MechanismPairs *pairs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MechanismPairs, pairs_free)

/* Two probes that differ only in `toggle`, which names one mechanism. */
bool pairs_add(MechanismPairs *pairs, const Broad *broad, const Toggle *toggle, bool added,
               const Pair *without, const Pair *with, GError **error);

/* Looks for a pair for each mechanism that rewrote something in a culprit and has none yet, and for
 * those that tell a redundant cause. */
bool pairs_complete(MechanismPairs *pairs, const Broad *broad, const Culprits *culprits,
                    GError **error);

/* Both pairs of every mechanism that could act, in all suspects. */
bool pairs_add_all(MechanismPairs *pairs, const Broad *broad, GError **error);
