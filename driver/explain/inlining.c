#include "explain/inlining.h"

/* Each costs two compiles. */
enum { MAX_HOLDERS = 4 };

static BmoaMechanisms with_side_effects(const Broad *broad, const Function *function) {
  BmoaMechanisms found = 0;
  for (SideIndex index = 0; index < SIDE_COUNT; index++) {
    const Side *side = broad->contrast.sides[index];
    const Switches *switches = side->switches[function->unit];
    Workplace place = {&side->pieces[function->unit], broad->catalog, function->unit};
    if (!side->strict && switches->with_side_effects)
      found |= switches->with_side_effects(&place, function);
  }
  return found;
}

/* Questions about one culprit. After an error, every answer is no. */
typedef struct {
  const Culprits *culprits;
  const Culprit *culprit;
  GError *problem;
} Control;

/* Whether the sides agree with `toggle` in place of the culprit's own. */
static bool restores(Control *control, Toggle toggle) {
  g_autoptr(Plan) plan = culprits_plan(control->culprits, control->culprit);
  plan_add(plan, toggle);
  g_autoptr(Pair) pair =
      control->problem ? NULL : prober_try(control->culprit->prober, plan, NULL, &control->problem);
  return pair && pair->effect == 0;
}

static bool is_culprit(const Culprits *culprits, const Function *function) {
  FOR_EACH (const Culprit, culprit, culprits->list)
    if (culprit->function->facts == function->facts)
      return true;
  return false;
}

/* The function and those that it is inlined into, the nearest first. */
static GPtrArray *holders_of(const Catalog *catalog, const Function *function) {
  GPtrArray *holders = g_ptr_array_new();
  g_ptr_array_add(holders, (gpointer)function);
  for (guint held = 0; held < holders->len && holders->len < MAX_HOLDERS; held++) {
    for (guint i = 0; i < catalog->functions->len && holders->len < MAX_HOLDERS; i++) {
      Function *caller = catalog->functions->pdata[i];
      if (g_ptr_array_find(caller->callees, holders->pdata[held], NULL) &&
          !g_ptr_array_find(holders, caller, NULL))
        g_ptr_array_add(holders, caller);
    }
  }
  return holders;
}

/* Functions with equal switches are still inlined into each other. */
static const Function *find_holder(Control *control, const Broad *broad, BmoaMechanisms off) {
  g_autoptr(GPtrArray) holders = holders_of(broad->catalog, control->culprit->function);
  for (guint i = 0; i < holders->len; i++) {
    const Function *function = holders->pdata[i];
    if (!function->callees->len || (i > 0 && is_culprit(control->culprits, function)))
      continue;
    const Function *holder = catalog_with_inlined(broad->catalog, function);
    BmoaMechanisms clean = off & ~control->culprit->with_side_effects;
    if (restores(control, (Toggle){holder, .mechanisms = off}) &&
        !restores(control, (Toggle){holder, clean, .placebo = true}))
      return holder;
  }
  return NULL;
}

static void replace_toggles(Culprit *culprit, const Function *function, BmoaMechanisms off) {
  culprit->function = function;
  g_array_set_size(culprit->toggles, 0);
  plan_add(culprit->toggles, (Toggle){function, .mechanisms = off});
}

static bool is_shown(Control *control, const Broad *broad, Culprit *culprit) {
  const Function *function = culprit->function;
  BmoaMechanisms off = plan_mechanisms_in(culprit->toggles, function);
  culprit->with_side_effects = with_side_effects(broad, function);
  BmoaMechanisms clean = off & ~culprit->with_side_effects;
  if (clean == off || !restores(control, (Toggle){function, clean, .placebo = true}))
    return true;
  if (clean && restores(control, (Toggle){function, .mechanisms = clean})) {
    replace_toggles(culprit, function, clean);
    return true;
  }
  const Function *holder = find_holder(control, broad, off);
  if (holder)
    replace_toggles(culprit, holder, off);
  return holder != NULL;
}

bool inlining_control(Culprits *culprits, const Broad *broad, GError **error) {
  for (guint i = culprits->list->len; i-- > 0;) {
    Culprit *culprit = &g_array_index(culprits->list, Culprit, i);
    Control control = {culprits, culprit, NULL};
    bool shown = is_shown(&control, broad, culprit);
    if (control.problem) {
      g_propagate_error(error, control.problem);
      return false;
    }
    if (shown)
      continue;
    g_array_append_vals(culprits->rest, culprit->toggles->data, culprit->toggles->len);
    g_array_remove_index(culprits->list, i);
    culprits->has_files = true;
  }
  return true;
}

static bool has_graftable(const Catalog *catalog) {
  for (guint i = 0; i < catalog->functions->len; i++)
    if (((const Function *)catalog->functions->pdata[i])->graftable)
      return true;
  return false;
}

static bool runs_agree(const Contrast *contrast, const Pair *first, const Pair *second) {
  return contrast_effect(contrast, first->runs[BASELINE], second->runs[BASELINE]) == 0 &&
         contrast_effect(contrast, first->runs[CANDIDATE], second->runs[CANDIDATE]) == 0;
}

bool inlining_choose_grafts(const Broad *broad, const Plan *fixed, GError **error) {
  Grafts *grafts = &broad->catalog->grafts;
  *grafts = GRAFTS_NONE;
  if (!has_graftable(broad->catalog))
    return true;
  g_autoptr(Pair) real = prober_try(broad->builds, fixed, NULL, error);
  g_autoptr(Plan) plan = plan_join(fixed, NULL);
  plan_add(plan, (Toggle){.placebo = true});
  for (*grafts = GRAFTS_APART; real && *grafts <= GRAFTS_AS_BUILT; ++*grafts) {
    g_autoptr(GError) problem = NULL;
    g_autoptr(Pair) pair = prober_try(broad->builds, plan, NULL, &problem);
    if (pair && runs_agree(&broad->contrast, real, pair))
      return true;
    if (!pair && !error_is(problem, ERROR_TOOL)) {
      g_propagate_error(error, g_steal_pointer(&problem));
      return false;
    }
  }
  *grafts = GRAFTS_NONE;
  return real != NULL;
}
