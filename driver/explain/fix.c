/* Finds the narrowest fix that holds in a real rebuild. */
#include "explain/plan.h"
#include "explain/rebuild.h"
#include "support/progress.h"

#include <math.h>

/* Shorter runs are mostly the cost of starting a process. */
static const double long_enough_to_time = 0.1;

static bool add_speed(const Analysis *analysis, const Remedy *remedy, json_t *record,
                      GError **error) {
  if (analysis->candidate_seconds < long_enough_to_time ||
      analysis->trials[SIDE_CANDIDATE]->status.end != RUN_EXITED)
    return true;
  double seconds = INFINITY;
  for (unsigned repeat = 0; repeat < analysis->repeats && !analysis->unfinished; repeat++) {
    g_autoptr(Trial) trial = remedy_try(analysis, remedy, SIDE_CANDIDATE, repeat, error);
    if (!trial)
      return false;
    seconds = fmin(seconds, analysis_work_seconds(analysis, trial));
  }
  if (isfinite(seconds) && seconds > 0)
    record_set_context(record, "speed",
                       json_pack("{sf sf sf}", "candidate_seconds", analysis->candidate_seconds,
                                 "fixed_seconds", seconds, "kept",
                                 analysis->candidate_seconds / seconds));
  return true;
}

static bool try_fix(Analysis *analysis, Remedy remedy, const char *reach, GError **error) {
  json_t *record = NULL;
  if (!remedy_verify(analysis, &remedy, "fix", &record, error))
    return false;
  if (!record) {
    analysis->inconsistent = true;
    return true;
  }
  analysis->policy = g_strdup(remedy.policy ? remedy.policy : "");
  record_set_context(record, "policy", json_text(remedy.policy));
  record_set_context(record, "reach", json_string(reach));
  return add_speed(analysis, &remedy, record, error);
}

static bool try_plan(Analysis *analysis, const Plan *plan, GError **error) {
  BmoaMechanisms everywhere = plan_mechanisms(plan, SCOPE_EVERYWHERE);
  g_autofree char *policy = plan_policy(analysis, plan, everywhere, NULL);
  const char *reach = plan_mechanisms(plan, SCOPE_FUNCTION) ? "functions" : "build";
  Remedy remedy = {policy, plan, .flags_off = everywhere & ~mechanisms_of_stage(BMOA_STAGE_PLUGIN)};
  return try_fix(analysis, remedy, plan_mechanisms(plan, SCOPE_LINE) ? "lines" : reach, error);
}

/* A user's build cannot give one function another body: the front end's mechanisms go off by
 * flags, which may leave nothing to do for some of the policy. */
static Plan *plan_for_users(Analysis *analysis, GError **error) {
  BmoaMechanisms front_end = mechanisms_of_stage(BMOA_STAGE_FRONT_END);
  BmoaMechanisms spliced = plan_mechanisms(analysis->plan, SCOPE_FUNCTION) & front_end;
  g_autoptr(Plan) plan =
      plan_everywhere(plan_mechanisms(analysis->plan, SCOPE_EVERYWHERE) | spliced);
  g_autoptr(Plan) entries = plan_new();
  for (guint i = 0; i < analysis->plan->len; i++) {
    const Toggle *toggle = plan_at(analysis->plan, i);
    if (toggle->function && !(toggle->mechanisms & front_end))
      plan_add(entries, *toggle);
  }
  bool restores = false;
  if (spliced && entries->len && !plan_narrow(analysis, plan, entries, &restores, error))
    return NULL;
  plan_add_all(plan, entries);
  return g_steal_pointer(&plan);
}

bool record_fix(Analysis *analysis, GError **error) {
  progress_step("verifying the fix");
  if (analysis->plan) {
    g_autoptr(Plan) narrow = plan_for_users(analysis, error);
    g_autoptr(Plan) broad = plan_everywhere(analysis->needed);
    if (!narrow || !try_plan(analysis, narrow, error) ||
        (!analysis->policy && !try_plan(analysis, broad, error)))
      return false;
  }
  Remedy strict = {POLICY_ALL_OFF, .strict = true,
                   .flags_off = analysis->present & ~mechanisms_of_stage(BMOA_STAGE_PLUGIN)};
  return analysis->policy || !analysis_can_toggle(analysis) ||
         try_fix(analysis, strict, "build", error);
}
