/* Builds and runs the variant that a plan describes, and makes plans smaller. */
#pragma once

#include "explain/analysis.h"

Plan *plan_new(void);
/* One toggle for each of `mechanisms`, in the order in which we would rather drop them. */
Plan *plan_of_each(Toggle model, BmoaMechanisms mechanisms);
Plan *plan_everywhere(BmoaMechanisms mechanisms);
void plan_add(Plan *plan, Toggle toggle);
void plan_add_all(Plan *plan, const Plan *more);
const Toggle *plan_at(const Plan *plan, unsigned index);
BmoaMechanisms plan_mechanisms(const Plan *plan, Scope scope);

/* The function and line toggles in the plan that the plugin carries out in `subject` (NULL: in
 * any), with `everywhere` off too, as a policy. NULL if there are none. */
char *plan_policy(const Analysis *analysis, const Plan *plan, BmoaMechanisms everywhere,
                  const Subject *subject);

/* Builds a subject's object for a variant, or leaves `*object` as it is. */
typedef bool (*ObjectChooser)(const Subject *subject, const void *data, const Object **object,
                              GError **error);
/* Runs the candidate with the objects that `choose` replaces. `request` gives the rest. */
Trial *try_objects(const Analysis *analysis, ObjectChooser choose, const void *data,
                   TrialRequest request, GError **error);

/* How `side` is linked with `off` switched off. */
LinkEdit link_of_side(const Analysis *analysis, Side side, BmoaMechanisms off);

Trial *plan_try(const Analysis *analysis, const Plan *plan, Side side, GError **error);
/* The same, with a relaxed copy of each function, which `environment` can choose. */
Trial *plan_try_screen(const Analysis *analysis, const Plan *plan, char *const *environment,
                       GError **error);
/* The largest relative difference, or 0 if there is no deviation. */
double deviation_size(const Analysis *analysis, const Trial *base, const Trial *changed);
/* What the plan's variant is compared with. */
Trial *plan_target(const Analysis *analysis, const Plan *plan, GError **error);
bool plan_restores(const Analysis *analysis, const Plan *plan, bool *restores, GError **error);

/* If `fixed` (may be NULL) and `choices` together give the target, drops from `choices` all that
 * is not needed for that. */
bool plan_narrow(Analysis *analysis, const Plan *fixed, Plan *choices, bool *restores,
                 GError **error);
