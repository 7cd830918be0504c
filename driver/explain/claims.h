/* The last step: writes what an analysis has found as records. */
#pragma once

#include "explain/attribute.h"
#include "explain/baseline.h"

/* The record on the whole program, borrowed, and those on its outputs. `attribution` may be NULL.
 */
json_t *claim_program(Ledger *ledger, const Baseline *baseline, const ExplainOptions *options,
                      const Attribution *attribution, GError **error);
bool claim_pairs(Ledger *ledger, const Attribution *attribution, GError **error);
bool claim_culprits(Ledger *ledger, const Attribution *attribution, Depth depth, GError **error);
/* Sets `policy` to the text of restore.policy, or leaves it NULL. */
bool claim_remedies(Ledger *ledger, const Baseline *baseline, const ExplainOptions *options,
                    const Attribution *attribution, char **policy, GError **error);
