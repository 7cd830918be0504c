#include "explain/screen.h"

#include "abi/abi.h"
#include "explain/plan.h"
#include "search/minimize.h"
#include "support/progress.h"

/* A function's id is its place in the screen's plan. */
static Trial *try_relaxed(const Analysis *analysis, const bool *chosen, GError **error) {
  g_autoptr(GString) setting = g_string_new(BMOA_ENV_RELAXED "=,");
  for (guint i = 0; i < analysis->screen_plan->len; i++)
    if (!chosen[i])
      g_string_append_printf(setting, "%u,", i);
  return plan_try_screen(analysis, analysis->screen_plan, (char *[]){setting->str, NULL}, error);
}

Trial *screen_try(const Analysis *analysis, const Function *relaxed, GError **error) {
  const Plan *plan = analysis->screen_plan;
  g_autofree bool *chosen = g_new(bool, plan->len);
  for (guint i = 0; i < plan->len; i++)
    chosen[i] = !relaxed || plan_at(plan, i)->function != relaxed;
  return try_relaxed(analysis, chosen, error);
}

static bool probe(const bool *chosen, double *effect, void *data, GError **error) {
  const Analysis *analysis = data;
  g_autoptr(Trial) trial = try_relaxed(analysis, chosen, error);
  if (trial)
    *effect = deviation_size(analysis, analysis->target, trial);
  return trial != NULL;
}

static void announce(unsigned index, void *data) {
  const Function *function = plan_at(((const Analysis *)data)->screen_plan, index)->function;
  if (function)
    progress_finding("function %s", function->name);
}

bool screen_functions(Analysis *analysis, const Plan *fixed, Plan *choices, GError **error) {
  Plan *plan = analysis->screen_plan = plan_new();
  plan_add_all(plan, choices);
  plan_add_all(plan, fixed);
  g_autoptr(Trial) control = screen_try(analysis, NULL, error);
  if (!control || deviation_size(analysis, analysis->target, control) != 0)
    return control != NULL;

  g_autofree SwitchState *states = g_new(SwitchState, plan->len);
  Search search = {plan->len, probe, announce, analysis, analysis->deadline};
  if (!search_isolate(&search, states, error))
    return false;
  for (guint i = 0; i < choices->len; i++)
    g_array_index(choices, Toggle, i).screened = states[i] == SWITCH_NEEDED;
  return true;
}
