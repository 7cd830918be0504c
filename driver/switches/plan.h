/* Plans: which mechanisms to switch off where. */
#pragma once

#include "variants/facts.h"

/* A function as its author wrote it: one for all units and sides that compile it. */
typedef struct {
  const FunctionFacts *facts;
  /* If the front end's mechanisms give it another body, the facts of that one; or NULL. */
  const FunctionFacts *relaxed_facts;
  unsigned unit;            /* the first suspect that has it */
  BmoaMechanisms present;   /* could change its code */
  BmoaMechanisms graftable; /* as in its facts, over all units */
  Holding holds;
  BmoaMechanisms rewrote; /* have an entry in its trail */
  GArray *rewrites;       /* of Rewrite, from all sides and units */
  bool acts_inlined;      /* a rewrite joins its operations with those of a caller or a sibling */
  bool with_inlined;      /* it stands for the callees that are inlined into it too */
  GPtrArray *callees;     /* of Function */
} Function;

typedef struct {
  const Function *function; /* NULL: everywhere, links included */
  BmoaMechanisms mechanisms;
  Place line;   /* of the function; or all of it, if the number is 0 */
  bool likely;  /* the trail shows a rewrite that it would stop */
  bool placebo; /* it also has the side effects that other switches, or grafts, have there */
} Toggle;

/* An array of Toggle. */
typedef GArray Plan;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, g_array_unref)

Plan *plan_new(void);
/* The toggles of both. Either may be NULL. */
Plan *plan_join(const Plan *first, const Plan *second);
Plan *plan_everywhere(BmoaMechanisms mechanisms);
void plan_add(Plan *plan, Toggle toggle);
/* One toggle for each of `mechanisms`, in the order in which we would rather drop them. */
void plan_add_each(Plan *plan, const Function *function, BmoaMechanisms mechanisms,
                   BmoaMechanisms likely);
/* What it switches off in `function` or its lines; for NULL, everywhere. */
BmoaMechanisms plan_mechanisms_in(const Plan *plan, const Function *function);

/* A set of functions, such as those of a unit. */
typedef GHashTable Scope;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scope, g_hash_table_unref)

Scope *scope_new(void);
void scope_add(Scope *scope, const FunctionFacts *function);
/* Whether the toggle can change code in the scope. NULL is the scope of everything. */
bool scope_is_touched_by(const Scope *scope, const Toggle *toggle);
/* The toggles for which that holds. */
Plan *plan_within(const Plan *plan, const Scope *scope);
