#include "switches/plan.h"

Plan *plan_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(Toggle));
}

void plan_add(Plan *plan, Toggle toggle) {
  g_array_append_val(plan, toggle);
}

Plan *plan_join(const Plan *first, const Plan *second) {
  Plan *plan = plan_within(first, NULL);
  FOR_EACH (const Toggle, toggle, second)
    plan_add(plan, *toggle);
  return plan;
}

Plan *plan_everywhere(BmoaMechanisms mechanisms) {
  Plan *plan = plan_new();
  if (mechanisms)
    plan_add(plan, (Toggle){.mechanisms = mechanisms});
  return plan;
}

void plan_add_each(Plan *plan, const Function *function, BmoaMechanisms mechanisms,
                   BmoaMechanisms likely) {
  for (int rank = 0; mechanisms; rank++) {
    FOR_EACH_MECHANISM (mechanism, mechanisms) {
      if (mechanism_table[mechanism].rank != rank)
        continue;
      mechanisms &= ~BMOA_ONLY(mechanism);
      plan_add(plan,
               (Toggle){function, BMOA_ONLY(mechanism), .likely = likely & BMOA_ONLY(mechanism)});
    }
  }
}

BmoaMechanisms plan_mechanisms_in(const Plan *plan, const Function *function) {
  BmoaMechanisms mechanisms = 0;
  FOR_EACH (const Toggle, toggle, plan)
    if (toggle->function == function)
      mechanisms |= toggle->mechanisms;
  return mechanisms;
}

/* A scope holds each function twice. The instances of a template have symbols of their own, but
 * share the line of their definition, and with it all their lines. */
typedef struct {
  Place place;
  const char *symbol; /* or NULL */
} Member;

static guint hash_member(gconstpointer data) {
  const Member *member = data;
  return g_direct_hash(member->symbol) * 31 + g_direct_hash(member->place.file) +
         (guint)member->place.line;
}

static gboolean members_equal(gconstpointer a, gconstpointer b) {
  const Member *x = a;
  const Member *y = b;
  return x->symbol == y->symbol && place_equal(x->place, y->place);
}

static Member member_of(const FunctionFacts *function, bool by_line) {
  return by_line ? (Member){function->place, NULL}
                 : (Member){{function->place.file, 0}, function->symbol};
}

Scope *scope_new(void) {
  return g_hash_table_new_full(hash_member, members_equal, g_free, NULL);
}

void scope_add(Scope *scope, const FunctionFacts *function) {
  for (int by_line = 0; by_line <= 1; by_line++) {
    Member member = member_of(function, by_line);
    g_hash_table_add(scope, g_memdup2(&member, sizeof member));
  }
}

bool scope_is_touched_by(const Scope *scope, const Toggle *toggle) {
  if (!scope || !toggle->function)
    return true;
  Member member = member_of(toggle->function->facts, toggle->line.line);
  return g_hash_table_contains((Scope *)scope, &member);
}

Plan *plan_within(const Plan *plan, const Scope *scope) {
  Plan *within = plan_new();
  FOR_EACH (const Toggle, toggle, plan)
    if (scope_is_touched_by(scope, toggle))
      plan_add(within, *toggle);
  return within;
}
