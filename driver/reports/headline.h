/* The first three lines of an answer, and the wording that they share with the rest. */
#pragma once

#include "support/base.h"

/* {"matters", "cause", "cure"}: three sentences, or null if nothing deviates. `program` is the
 * record on the whole program. */
json_t *headline_of(const json_t *summary, const json_t *program);

bool fix_makes_test_pass(const json_t *summary);
/* ", on the AArch64 side", or "", for an entry of the summary's culprits. */
char *side_in_words(const json_t *culprit, const json_t *program);
/* "contraction and reassociation in 'f'", for an entry of the summary's culprits. */
char *culprit_in_words(const json_t *culprit, const json_t *roles);
/* "costs x 3.1 digits" or "moves x by 2 ulp", for an entry of the summary's worst outputs. */
char *size_in_words(const json_t *output);
