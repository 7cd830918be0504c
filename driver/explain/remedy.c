#include "explain/remedy.h"

#include "support/process.h"

static void add_plain_flags(const Remedy *remedy, const Side *side, unsigned unit,
                            GStrvBuilder *flags) {
  const Workpiece *piece = &side->pieces[unit];
  if (remedy->only_units && !remedy->only_units[unit])
    return;
  if (remedy->style == FLAGS_NO_FAST_MATH)
    g_strv_builder_add(flags, "-fno-fast-math");
  if (remedy->style == FLAGS_STRICT)
    flags_add_strict(piece->unit->compiler, flags);
  BmoaMechanisms named =
      remedy->style == FLAGS_STRICT ? BMOA_KEPT_BY_STRICT : ~mechanisms_of_stage(BMOA_STAGE_LINK);
  flags_add_off(piece->store, piece->unit, remedy->flags_off & named, flags);
  flags_add_silencers(piece->store, piece->unit, flags);
}

static bool is_edited(const Remedy *remedy, unsigned unit) {
  FOR_EACH (const SourceEdit, edit, remedy->edits)
    if (scope_is_touched_by(remedy->catalog->units[unit].scope,
                            &(Toggle){.function = &(Function){.facts = edit->function}}))
      return true;
  return false;
}

static bool choose_rebuilt(const Side *side, unsigned unit, const void *data, const Object **object,
                           GError **error) {
  const Remedy *remedy = data;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  add_plain_flags(remedy, side, unit, builder);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  if (is_edited(remedy, unit))
    return side->switches[unit]->apply_edits(&side->pieces[unit], remedy->edits, flags, object,
                                             error);
  return side->switches[unit]->apply(&(Workplace){&side->pieces[unit], remedy->catalog, unit},
                                     remedy->plan, flags, object, error);
}

static Variant variant_of(const Remedy *remedy, unsigned repeat) {
  return (Variant){choose_rebuilt, remedy, remedy->flags_off, NULL, repeat};
}

/* Not every test tells by its exit status. So a side also counts as good in each count or message
 * that it shares with the strict builds. */
static bool spoils_good_side(const Contrast *contrast, const Trial *fixed) {
  for (SideIndex side = 0; side < SIDE_COUNT; side++) {
    const Trial *before = contrast->whole->runs[side];
    if (trial_passes(before) && !trial_passes(fixed))
      return true;
    bool turns_to_passing = trial_passes(fixed) && !trial_passes(before);
    if (contrast->strict_run && !turns_to_passing &&
        comparator_spoils(contrast->goal.comparator, contrast->strict_run->observation,
                          before->observation, fixed->observation))
      return true;
  }
  return false;
}

Remedy *remedy_try(const Contrast *contrast, Remedy model, GError **error) {
  g_autoptr(Remedy) remedy = g_memdup2(&model, sizeof model);
  g_autoptr(GError) problem = NULL;
  Variant variant = variant_of(remedy, 0);
  remedy->pair = contrast_try(contrast, &variant, &problem);
  const Contrast *whole = contrast->whole;
  if (whole && remedy_cures_leg(remedy)) {
    remedy->whole = contrast_try(whole, &variant, &problem);
    if (!remedy->whole)
      g_clear_pointer(&remedy->pair, pair_unref);
    remedy->fails = remedy->whole && spoils_good_side(contrast, remedy->whole->runs[CANDIDATE]);
  }
  if (remedy->pair || error_is(problem, ERROR_TOOL))
    return g_steal_pointer(&remedy);
  g_propagate_error(error, g_steal_pointer(&problem));
  return NULL;
}

Remedy *remedy_try_plan(const Contrast *contrast, const Catalog *catalog, const Plan *plan,
                        GError **error) {
  Remedy model = {.flags_off =
                      plan_mechanisms_in(plan, NULL) & ~mechanisms_of_stage(BMOA_STAGE_PLUGIN),
                  .catalog = catalog,
                  .plan = plan_join(plan, NULL)};
  return remedy_try(contrast, model, error);
}

bool remedy_cures_leg(const Remedy *remedy) {
  return remedy && remedy->pair && remedy->pair->effect == 0;
}

bool remedy_holds(const Remedy *remedy) {
  return remedy_cures_leg(remedy) && !remedy->fails &&
         (!remedy->whole || remedy->whole->effect == 0);
}

void remedy_free(Remedy *remedy) {
  if (!remedy)
    return;
  g_clear_pointer(&remedy->plan, g_array_unref);
  g_clear_pointer(&remedy->edits, g_array_unref);
  pair_unref(remedy->pair);
  pair_unref(remedy->whole);
  g_free(remedy);
}

Trial *remedy_repeat(const Contrast *contrast, const Remedy *remedy, unsigned repeat,
                     GError **error) {
  Variant variant = variant_of(remedy, repeat);
  return side_try(contrast->sides[CANDIDATE], &variant, error);
}

static char *line_of(GStrvBuilder *builder) {
  g_auto(GStrv) words = g_strv_builder_end(builder);
  return shell_join_as_text(words);
}

char *remedy_compile_flags(const Remedy *remedy, const Side *side, unsigned unit,
                           const char *policy_path) {
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  side->switches[unit]->add_flags(&(Workplace){&side->pieces[unit], remedy->catalog, unit},
                                  remedy->plan, policy_path, flags);
  add_plain_flags(remedy, side, unit, flags);
  return line_of(flags);
}

char *remedy_link_flags(const Contrast *contrast, const Remedy *remedy) {
  const Side *side = contrast->sides[CANDIDATE];
  const GPtrArray *products = side->engine->build->products;
  const Compiler *linker = ((const Product *)products->pdata[products->len - 1])->linker;
  BmoaMechanisms in_links = 0;
  contrast_link_mechanisms(contrast, &in_links, NULL);
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  flags_add_link_off(linker ? linker : side->pieces[0].unit->compiler, remedy->flags_off & in_links,
                     flags);
  return line_of(flags);
}
