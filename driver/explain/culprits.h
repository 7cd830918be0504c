/* The functions in which mechanisms must go off. */
#pragma once

#include "explain/broad.h"

/* With more culprits than this, only the largest get mechanisms and lines of their own. */
enum { FEW_CULPRITS = 8 };

typedef struct {
  const Function *function; /* NULL stands for all suspects, where no function can be named */
  Pair *pair;               /* with every culprit switched off but this; NULL without a function */
  Prober *prober;           /* that can switch it, */
  GPtrArray *parts;         /* and in which of its parts it matters */
  GPtrArray *callers;       /* of Function: for a helper, those in which it matters */
  Plan *toggles;            /* what the fix does in it */
  BmoaMechanisms spliced;   /* of the front end: it needs the body that it has without them */
  BmoaMechanisms with_side_effects; /* their switches change more in it, such as inlining */
  bool separated;                   /* each mechanism of `toggles` is known to be needed */
  bool lines_searched;
  bool grafted_with_inlined; /* it was shown by a body that may hold the code of its callees */
} Culprit;

typedef struct {
  GArray *list;         /* of Culprit, the largest effect first */
  Plan *rest;           /* of the fix: flags, and what is undecided */
  GPtrArray *undecided; /* of Function */
  bool complete;        /* the deadline did not end the search */
  bool has_files;       /* some mechanism could not be tied to a function */
} Culprits;

/* One that stands for all suspects. */
Culprits *culprits_everywhere(const Broad *broad);
/* The screen proposes them, if there is one. */
Culprits *culprits_find(const Broad *broad, GError **error);
/* Adds what the screen has missed, by real builds. */
bool culprits_complete(Culprits *culprits, const Broad *broad, GError **error);
/* The plan that it tries first. */
Plan *culprits_next_guess(const Culprits *culprits, const Broad *broad);
/* Gives each of a few culprits a pair of real builds, and drops those whose pair is equal. */
bool culprits_confirm(Culprits *culprits, const Broad *broad, bool *dropped, GError **error);
/* The same builds, before it is known that the culprits suffice: they can only drop some. */
bool culprits_drop_needless(Culprits *culprits, const Broad *broad, GError **error);
void culprits_free(Culprits *culprits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Culprits, culprits_free)

void culprit_add_callers(Culprit *culprit, const Need *need);

/* All toggles but those of `except`, which may be NULL. */
Plan *culprits_plan(const Culprits *culprits, const Culprit *except);
/* What the trail shows in it. Of a rewrite that spans functions, it names only one. */
BmoaMechanisms culprit_rewrote(const Culprit *culprit);
/* What compiling it once more costs, in instructions. */
unsigned culprit_size(const Culprit *culprit);
