/* Finds which of some toggles are needed. The prober's parts are searched side by side, so that
 * each batch of probes serves all of them. */
#pragma once

#include "search/minimize.h"
#include "switches/prober.h"

typedef struct {
  Toggle toggle;
  bool undecided;     /* the search ended before it was tried alone */
  GPtrArray *parts;   /* in which it is needed; with a pair, those that the pair is of */
  GPtrArray *entries; /* of Function: those of all parts in which it is needed */
  Pair *pair;         /* there, with all needed toggles but this; only from SEARCH_MINIMAL */
} Need;

typedef struct {
  bool restores; /* the sides are known to agree with `fixed` and the needs */
  bool complete; /* the deadline did not end the search */
  GArray *list;  /* of Need, in the order of the choices */
} Needs;

typedef struct {
  SearchMethod method;
  bool trusts_guess; /* that the likely choices suffice, which the caller must then check */
  /* If not 0, the search in a part stops, leaving needs undecided, before its probes add up to more
   * instructions than this; but not before it could have found a single need. */
  guint64 allowance;
} Narrowing;

/* `fixed` may be NULL. Earlier choices are dropped first. The likely ones are tried first. */
Needs *narrow(Prober *prober, const Plan *fixed, const Plan *choices, Narrowing how,
              GError **error);
/* `needs` may be NULL. */
void needs_free(Needs *needs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Needs, needs_free)

/* `fixed` and the needs, but for `except`, which may be NULL. */
Plan *needs_plan(const Needs *needs, const Plan *fixed, const Need *except);
