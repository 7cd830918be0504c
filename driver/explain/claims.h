/* The last step: writes what an analysis has found as records. */
#pragma once

#include "explain/baseline.h"
#include "explain/culprit_passes.h"

/* The record on the whole program, borrowed, and those on its outputs. `legs` may be NULL. */
json_t *claim_program(Ledger *ledger, const Baseline *baseline, const ExplainOptions *options,
                      const Legs *legs, GError **error);
bool claim_pairs(Ledger *ledger, const Legs *legs, GError **error);
/* Adds a CulpritPass to `claimed` for each of an outer leg. */
bool claim_culprits(Ledger *ledger, const Legs *legs, Depth depth, GArray *claimed, GError **error);
/* Searches them too, as only the records tell which culprits are the largest. */
bool claim_passes(Ledger *ledger, const Legs *legs, const GArray *claimed, GError **error);
bool claim_divergence(Ledger *ledger, const Legs *legs, GError **error);
bool claim_amplifiers(Ledger *ledger, const Contrast *contrast, const Blame *blame, GError **error);
/* Those on the legs' own ends, and on what stays unexplained between them. */
bool claim_legs(Ledger *ledger, const Legs *legs, GError **error);
/* How each side is built and run, and what they have in common, for the program's record. */
void claim_sides(json_t *program, const Contrast *contrast, const ExplainOptions *options);
/* Sets `policy` to the text of restore.policy, or leaves it NULL. */
bool claim_remedies(Ledger *ledger, const Baseline *baseline, const ExplainOptions *options,
                    const Legs *legs, char **policy, GError **error);

/* A pair of a leg as a claim: the run that is nearer to the baseline is its base. */
static inline Claim claim_on(const Legs *legs, SideIndex side, const char *subject,
                             const char *mechanism, Trial *const *runs) {
  bool is_mirrored = side == BASELINE;
  return (Claim){legs->whole->sides[BASELINE]->name,
                 subject,
                 mechanism,
                 runs[is_mirrored],
                 runs[!is_mirrored],
                 false};
}
