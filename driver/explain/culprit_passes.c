#include "explain/culprit_passes.h"

#include "support/progress.h"

static void culprit_pass_clear(gpointer data) {
  CulpritPass *pass = data;
  g_clear_pointer(&pass->search, pass_search_free);
  g_clear_pointer(&pass->plan, g_array_unref);
  g_clear_pointer(&pass->lowered, g_array_unref);
}

GArray *culprit_passes_new(void) {
  GArray *passes = g_array_new(FALSE, FALSE, sizeof(CulpritPass));
  g_array_set_clear_func(passes, culprit_pass_clear);
  return passes;
}

static const Function *function_of(const CulpritPass *pass) {
  return pass->culprit ? pass->culprit->function : NULL;
}

static BmoaMechanisms front_end_of(const CulpritPass *pass) {
  return pass->culprit
             ? pass->culprit->spliced
             : pass->leg->attribution->broad->off & mechanisms_of_stage(BMOA_STAGE_FRONT_END);
}

static bool rewrites_with(const Function *function, const Function *partner) {
  FOR_EACH (const Rewrite, rewrite, function->rewrites)
    if (g_ptr_array_find(rewrite->partners, partner->facts->symbol, NULL))
      return true;
  return false;
}

/* Rewrites of other functions would get in the way: those that both sides make, and those that a
 * later pass undoes. */
static void switch_others_off(Plan *plan, const Catalog *catalog, const Function *function) {
  BmoaMechanisms switchable =
      mechanisms_of_stage(BMOA_STAGE_PLUGIN) & (~BMOA_KEPT_BY_STRICT | catalog->also);
  for (guint i = 0; i < catalog->functions->len; i++) {
    const Function *other = catalog->functions->pdata[i];
    if (other != function && (other->present & switchable) && !rewrites_with(function, other) &&
        !rewrites_with(other, function))
      plan_add(plan, (Toggle){other, .mechanisms = other->present & switchable});
  }
}

/* Everything is off that the fix switches off, but for this culprit. */
static Plan *plan_around(const CulpritPass *pass, bool is_alone) {
  const Attribution *attribution = pass->leg->attribution;
  const Culprits *culprits = attribution->culprits;
  BmoaMechanisms front_end = front_end_of(pass);
  Plan *plan = plan_new();
  FOR_EACH (const Toggle, toggle, culprits && pass->culprit ? culprits->rest : NULL) {
    Toggle kept = *toggle;
    kept.mechanisms &= ~front_end;
    plan_add(plan, kept);
  }
  FOR_EACH (const Culprit, other, culprits ? culprits->list : NULL) {
    if (other == pass->culprit || !other->function)
      continue;
    g_array_append_vals(plan, other->toggles->data, other->toggles->len);
    if (front_end && other->spliced)
      plan_add(plan, (Toggle){other->function, .mechanisms = other->spliced});
  }
  if (is_alone)
    switch_others_off(plan, attribution->broad->catalog, function_of(pass));
  return plan;
}

static bool acts_on(const CulpritPass *pass, SideIndex side) {
  const Leg *leg = pass->leg;
  if (leg->side != SIDE_COUNT || !pass->culprit)
    return leg->side == SIDE_COUNT || leg->side == side;
  ptrdiff_t index = pass->culprit - (const Culprit *)array_start(leg->attribution->culprits->list);
  unsigned sides = index < FEW_CULPRITS ? leg->changed_sides[index] : 0;
  return !sides || (sides & (1U << side));
}

static bool can_cross(const Legs *legs, unsigned unit) {
  const Contrast *whole = legs->whole;
  if (whole->sides[BASELINE]->strict || legs->middle_differs || !contrast_has_same_units(whole))
    return false;
  const Side *const *sides = whole->sides;
  const Compiler *one = sides[BASELINE]->pieces[unit].unit->compiler;
  const Compiler *other = sides[CANDIDATE]->pieces[unit].unit->compiler;
  g_autofree char *processor = side_processor(sides[BASELINE]);
  g_autofree char *other_processor = side_processor(sides[CANDIDATE]);
  return sides[BASELINE]->switches[unit]->follow && sides[CANDIDATE]->switches[unit]->follow &&
         !g_str_equal(one->identity, other->identity) && g_str_equal(processor, other_processor);
}

typedef struct {
  const Legs *legs;
  GHashTable *allowances; /* the path of a file -> its CompileAllowance */
} Work;

static CompileAllowance *allowance_for(const Work *work, const Broad *broad, unsigned unit) {
  const char *path = contrast_source(&broad->contrast, unit);
  if (!g_hash_table_contains(work->allowances, path))
    g_hash_table_insert(work->allowances, (gpointer)path,
                        g_memdup2(&(CompileAllowance){PASS_COMPILES, broad->builds->deadline},
                                  sizeof(CompileAllowance)));
  return g_hash_table_lookup(work->allowances, path);
}

static const char *without_plugin(const Compiler *compiler) {
  g_autofree char *name = g_path_get_basename(compiler->path);
  g_autofree char *text =
      g_strdup_printf("only the plugin can follow passes, and there is none for %s", name);
  return g_intern_string(text);
}

/* Whether passes may change values in code that has no permissions. */
static bool needs_no_flags(const Broad *broad) {
  return (broad->off & BMOA_ONLY(BMOA_CONSTANT_FOLDING)) ||
         (broad->catalog->rewrote & BMOA_ONLY(BMOA_VECTOR_LIBRARY));
}

static bool search_unit(const Work *work, CulpritPass *pass, unsigned unit, GError **error) {
  const Legs *legs = work->legs;
  const Broad *broad = pass->leg->attribution->broad;
  const Function *function = function_of(pass);
  PassQuestion question = {legs->whole, .crosses = can_cross(legs, unit), .lowered = pass->lowered};
  CompileAllowance *allowance = allowance_for(work, broad, unit);
  g_clear_pointer(&pass->search, pass_search_free);
  for (SideIndex index = 0; index < SIDE_COUNT; index++) {
    const Side *side = legs->whole->sides[index];
    if (!question.crosses && !acts_on(pass, index)) {
      question.courses[index].strict_run = legs->middle.runs[!index];
      continue;
    }
    if (!side->switches[unit]->follow) {
      pass->unknown = without_plugin(side->pieces[unit].unit->compiler);
      return true;
    }
    /* A side whose leg was not searched has its front ends still to run. */
    if (pass->leg->side != index && pass->leg->side != SIDE_COUNT)
      allowance->compiles -= pass->lowered ? 2 : 1;
    question.courses[index] = (Course){{&side->pieces[unit], broad->catalog, unit},
                                       legs->middle.sides[index],
                                       legs->middle.runs[index],
                                       pass->plan,
                                       function ? function->facts->symbol : NULL,
                                       function ? function->rewrites : NULL,
                                       pass->lowered || needs_no_flags(broad),
                                       allowance};
  }
  pass->search = pass_search(&question, error);
  pass->unknown = pass->search ? pass->search->unknown : NULL;
  return pass->search != NULL;
}

/* An inline function is in several units, and may matter in just one. */
static bool search_units(const Work *work, CulpritPass *pass, bool is_alone, GError **error) {
  const Catalog *catalog = pass->leg->attribution->broad->catalog;
  const Function *function = function_of(pass);
  culprit_pass_clear(pass);
  pass->plan = plan_around(pass, is_alone);
  if (front_end_of(pass)) {
    pass->lowered = plan_join(pass->plan, NULL);
    plan_add(pass->lowered, (Toggle){function, .mechanisms = front_end_of(pass)});
  }
  for (unsigned unit = 0; unit < catalog->unit_count; unit++) {
    bool has_it = function ? catalog->units[unit].suspect &&
                                 scope_is_touched_by(catalog->units[unit].scope,
                                                     &(Toggle){.function = function})
                           : unit == pass->unit;
    if (has_it && !search_unit(work, pass, unit, error))
      return false;
    if (has_it && (!pass->search || pass->search->has_effect))
      break;
  }
  return true;
}

/* It may need the permissions of code that it is inlined with, unseen by the trail. */
static bool search_culprit(const Work *work, CulpritPass *pass, GError **error) {
  if (!search_units(work, pass, pass->culprit != NULL, error))
    return false;
  bool needs_others = pass->culprit && pass->search && !pass->search->has_effect;
  return !needs_others || pass->leg->side == SIDE_COUNT || search_units(work, pass, false, error);
}

static const char *why_not_searched(const CulpritPass *pass, size_t rank) {
  if (!pass->leg)
    return "the strict builds differ here too, so no permitted rewrite is the cause";
  if (front_end_of(pass) & BMOA_ONLY(BMOA_EXCESS_PRECISION))
    return "excess precision comes from the target's registers and types, and from no pass";
  return rank >= FEW_CULPRITS ? "only the largest culprits are searched" : NULL;
}

bool culprit_passes_find(GArray *passes, const Legs *legs, GError **error) {
  progress_step("finding the passes");
  g_autoptr(GHashTable) allowances = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  Work work = {legs, allowances};
  FOR_EACH (CulpritPass, pass, passes) {
    pass->unknown = why_not_searched(pass, (size_t)(pass - (CulpritPass *)array_start(passes)));
    if (!pass->unknown && !search_culprit(&work, pass, error))
      return false;
  }
  FOR_EACH (CulpritPass, pass, passes)
    if (pass->search && !pass_search_widen(pass->search, error))
      return false;
  return true;
}
