#include "explain/plan.h"

#include "explain/catalog.h"
#include "search/minimize.h"
#include "support/parallel.h"
#include "support/progress.h"

#include <float.h>
#include <math.h>

Plan *plan_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(Toggle));
}

void plan_add(Plan *plan, Toggle toggle) {
  g_array_append_val(plan, toggle);
}

void plan_add_all(Plan *plan, const Plan *more) {
  if (more)
    g_array_append_vals(plan, more->data, more->len);
}

const Toggle *plan_at(const Plan *plan, unsigned index) {
  return &g_array_index(plan, Toggle, index);
}

Plan *plan_of_each(Toggle model, BmoaMechanisms mechanisms) {
  Plan *plan = plan_new();
  for (int rank = 0; mechanisms; rank++) {
    FOR_EACH_MECHANISM (mechanism, mechanisms) {
      if (mechanism_table[mechanism].rank != rank)
        continue;
      model.mechanisms = BMOA_ONLY(mechanism);
      mechanisms &= ~model.mechanisms;
      plan_add(plan, model);
    }
  }
  return plan;
}

Plan *plan_everywhere(BmoaMechanisms mechanisms) {
  return plan_of_each((Toggle){.scope = SCOPE_EVERYWHERE}, mechanisms);
}

BmoaMechanisms plan_mechanisms(const Plan *plan, Scope scope) {
  BmoaMechanisms mechanisms = 0;
  for (guint i = 0; i < plan->len; i++)
    if (plan_at(plan, i)->scope == scope)
      mechanisms |= plan_at(plan, i)->mechanisms;
  return mechanisms;
}

typedef struct {
  const Analysis *analysis;
  ObjectChooser choose;
  const void *data;
  const Object **objects;
} Assembly;

static bool assemble(unsigned index, void *data, GError **error) {
  const Assembly *assembly = data;
  const Subject *subject = &assembly->analysis->subjects[index];
  assembly->objects[index] = subject->objects[SIDE_CANDIDATE];
  return assembly->choose(subject, assembly->data, &assembly->objects[index], error);
}

Trial *try_objects(const Analysis *analysis, ObjectChooser choose, const void *data,
                   TrialRequest request, GError **error) {
  g_autofree const Object **objects = engine_copy_candidate(analysis->engine);
  if (!parallel_for(analysis->subject_count, assemble, &(Assembly){analysis, choose, data, objects},
                    error))
    return NULL;
  request.objects = objects;
  return engine_try(analysis->engine, &request, error);
}

static bool has_toggle(const Plan *plan, Scope scope, const Subject *subject) {
  for (guint i = 0; i < plan->len; i++)
    if (plan_at(plan, i)->scope == scope && plan_at(plan, i)->subject == subject)
      return true;
  return false;
}

typedef struct {
  const Analysis *analysis;
  const Plan *plan;
  Side side;
  bool screens;
} Variant;

static GStrv spliced_symbols(const Plan *plan, const Subject *subject) {
  g_autoptr(GStrvBuilder) symbols = g_strv_builder_new();
  for (guint i = 0; i < plan->len; i++) {
    const Toggle *toggle = plan_at(plan, i);
    if (toggle->function && (toggle->mechanisms & mechanisms_of_stage(BMOA_STAGE_FRONT_END)) &&
        subject_has_function(subject, toggle->function))
      g_strv_builder_add(symbols, toggle->function->symbol);
  }
  return g_strv_builder_end(symbols);
}

static GStrv screened_symbols(const Variant *variant, const Subject *subject) {
  g_autoptr(GStrvBuilder) options = g_strv_builder_new();
  for (guint i = 0; variant->screens && i < variant->plan->len; i++) {
    const Function *function = plan_at(variant->plan, i)->function;
    if (!function || !subject_has_function(subject, function))
      continue;
    g_autofree char *option = g_strdup_printf("%u:%s", i, function->symbol);
    g_strv_builder_add(options, option);
  }
  return g_strv_builder_end(options);
}

static bool choose_by_plan(const Subject *subject, const void *data, const Object **object,
                           GError **error) {
  const Variant *variant = data;
  bool whole = has_toggle(variant->plan, SCOPE_UNIT, subject);
  if (whole)
    *object = subject->objects[SIDE_BASELINE];
  if (whole || !subject->suspect)
    return true;

  BmoaMechanisms front_end = mechanisms_of_stage(BMOA_STAGE_FRONT_END);
  BmoaMechanisms off = plan_mechanisms(variant->plan, SCOPE_EVERYWHERE) & subject->present;
  g_autofree char *policy = plan_policy(variant->analysis, variant->plan, off, subject);
  g_auto(GStrv) spliced = spliced_symbols(variant->plan, subject);
  g_auto(GStrv) screened = screened_symbols(variant, subject);
  Edit edit = {.flags_off = off & (front_end | mechanisms_of_stage(BMOA_STAGE_BACK_END)),
               .policy = policy,
               .spliced = spliced,
               .screened = screened,
               .donor_off = variant->analysis->needed & front_end & subject->present};
  *object = edit.flags_off || policy || *spliced
                ? edit_unit(&subject->pieces[variant->side], &edit, error)
                : subject->objects[variant->side];
  return *object != NULL;
}

LinkEdit link_of_side(const Analysis *analysis, Side side, BmoaMechanisms off) {
  LinkEdit link = {0};
  if (side == SIDE_BASELINE && analysis->link_suspect)
    link = analysis->baseline_link;
  link.off |= off;
  return link;
}

Trial *plan_try(const Analysis *analysis, const Plan *plan, Side side, GError **error) {
  LinkEdit link = has_toggle(plan, SCOPE_LINK, NULL)
                      ? analysis->baseline_link
                      : link_of_side(analysis, side, plan_mechanisms(plan, SCOPE_EVERYWHERE));
  return try_objects(analysis, choose_by_plan, &(Variant){analysis, plan, side, false},
                     (TrialRequest){.link = &link}, error);
}

Trial *plan_try_screen(const Analysis *analysis, const Plan *plan, char *const *environment,
                       GError **error) {
  LinkEdit link = link_of_side(analysis, SIDE_CANDIDATE, plan_mechanisms(plan, SCOPE_EVERYWHERE));
  return try_objects(analysis, choose_by_plan, &(Variant){analysis, plan, SIDE_CANDIDATE, true},
                     (TrialRequest){.link = &link, .environment = environment}, error);
}

Trial *plan_target(const Analysis *analysis, const Plan *plan, GError **error) {
  return analysis->target ? trial_ref(analysis->target)
                          : plan_try(analysis, plan, SIDE_BASELINE, error);
}

typedef struct {
  const Comparator *comparator;
  const Observation *base, *changed;
} Gap;

static void *measure_gap(void *data, GError **error G_GNUC_UNUSED) {
  const Gap *gap = data;
  double size = comparator_distance(gap->comparator, gap->base, gap->changed).largest_relative;
  return g_memdup2(&size, sizeof size);
}

double deviation_size(const Analysis *analysis, const Trial *base, const Trial *changed) {
  g_autofree char *key = g_strjoin(" ", "gap", json_string_value(analysis->ledger->comparator_file),
                                   base->folder, changed->folder, NULL);
  Gap gap = {analysis->comparator, base->observation, changed->observation};
  return *(double *)store_remember(analysis->engine->store, key, measure_gap, &gap, g_free, NULL);
}

static bool effect_of(const Analysis *analysis, const Plan *plan, double *effect, GError **error) {
  g_autoptr(Trial) trial = plan_try(analysis, plan, SIDE_CANDIDATE, error);
  g_autoptr(Trial) target = trial ? plan_target(analysis, plan, error) : NULL;
  if (target)
    *effect = deviation_size(analysis, target, trial);
  return target != NULL;
}

bool plan_restores(const Analysis *analysis, const Plan *plan, bool *restores, GError **error) {
  double effect = 1;
  bool measured = effect_of(analysis, plan, &effect, error);
  *restores = effect == 0;
  return measured;
}

typedef struct {
  const Analysis *analysis;
  const Plan *fixed, *choices;
} Narrowing;

static bool probe(const bool *chosen, double *effect, void *data, GError **error) {
  const Narrowing *narrowing = data;
  g_autoptr(Plan) plan = plan_new();
  plan_add_all(plan, narrowing->fixed);
  for (guint i = 0; i < narrowing->choices->len; i++)
    if (chosen[i])
      plan_add(plan, *plan_at(narrowing->choices, i));
  return effect_of(narrowing->analysis, plan, effect, error);
}

static void announce(unsigned index, void *data) {
  const Narrowing *narrowing = data;
  const Analysis *analysis = narrowing->analysis;
  const Toggle *toggle = plan_at(narrowing->choices, index);
  if (toggle->scope == SCOPE_UNIT)
    progress_finding("file %s", analysis_short_path(analysis, toggle->subject->path));
  else if (toggle->scope == SCOPE_FUNCTION && !analysis->culprit_plan)
    progress_finding("function %s", toggle->function->name);
  else if (toggle->scope == SCOPE_LINE)
    progress_finding("line %s:%d", analysis_short_path(analysis, toggle->file), toggle->line);
}

bool plan_narrow(Analysis *analysis, const Plan *fixed, Plan *choices, bool *restores,
                 GError **error) {
  g_autoptr(Plan) whole = plan_new();
  plan_add_all(whole, fixed);
  plan_add_all(whole, choices);
  if (!plan_restores(analysis, whole, restores, error))
    return false;
  if (!*restores)
    return true;

  g_autofree SwitchState *states = g_new(SwitchState, choices->len);
  Narrowing narrowing = {analysis, fixed, choices};
  Search search = {choices->len, probe, announce, &narrowing, analysis->deadline};
  if (!search_minimize(&search, states, error))
    return false;
  guint kept = 0;
  for (guint i = 0; i < choices->len; i++) {
    Toggle toggle = *plan_at(choices, i);
    toggle.undecided = states[i] == SWITCH_UNDECIDED;
    if (states[i] != SWITCH_DROPPED)
      g_array_index(choices, Toggle, kept++) = toggle;
  }
  g_array_set_size(choices, kept);
  analysis_out_of_time(analysis);
  return true;
}
