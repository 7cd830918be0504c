/* Decides whether a module still shows the fault, for the driver and for llvm-reduce. */
#pragma once

#include "abi/dry.h"
#include "reduce/tools.h"

enum { GOOD = BMOA_GOOD, BAD = BMOA_BAD, WAY_COUNT };

/* A function, a call of it, and two ways to compile them that give other results. */
typedef struct {
  const Tools *reader; /* can read the module, and writes what both ways can read */
  Way ways[WAY_COUNT];
  bool good_is_strict;
  bool has_twin; /* the good way runs another body; there is no control then */
  /* The control: with these off, both ways must give the same. So the difference is theirs, and
   * none that undefined behaviour or another mechanism makes. */
  BmoaMechanisms switches;
  const char *pass; /* in which the ways differ, as opt or llc calls it; or NULL. Interned. */

  char *module, *call;
  char *results[WAY_COUNT]; /* NULL while any will do */
  bool keeps_results;       /* otherwise only their kind: finite, zero, infinite or NaN */
  unsigned hazards;         /* those that it may have */

  /* From the last judgement that it passed: the module with its main, and the call as that makes
   * it. */
  char *test, *test_call;
} Witness;

Witness *witness_copy(const Witness *witness);
void witness_free(Witness *witness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Witness, witness_free)

/* If the witness shows its fault with `module` and `call` (NULL for its own), it takes them, and
 * their results and hazards. It works in `folder`. */
bool witness_try(Witness *witness, const char *folder, const char *module, const char *call);

/* What the reader's opt makes of `module` with `passes`, or NULL. */
char *witness_transform(const Witness *witness, const char *folder, const char *module,
                        const char *passes, GError **error);

/* Prepares `folder` for at most `tries` calls of judge_candidate. */
bool judge_prepare(const Witness *witness, const char *folder, unsigned tries, GError **error);
bool judge_candidate(const char *folder, const char *path);
/* How many of the tries were used. */
unsigned judge_tries_used(const char *folder);
