/* Switches mechanisms without the plugin. A fix is flags for whole files, or annotations. */
#include "switches/annotations.h"
#include "switches/flag_probe.h"
#include "switches/listings.h"
#include "switches/pragmas.h"

static const Object *strict(const Workpiece *piece, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  flags_add_strict(piece->unit->compiler, builder);
  flags_add_off(piece->store, piece->unit, piece->also_off, builder);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  Workpiece plain = workpiece_with(piece, unannotated_unit(piece, flags, error));
  return plain.unit ? edit_from_source(&plain, flags, NULL, error) : NULL;
}

static bool describe(const Workpiece *piece G_GNUC_UNUSED, const Facts **facts G_GNUC_UNUSED,
                     GError **error G_GNUC_UNUSED) {
  return true;
}

static bool survey(const Workpiece *piece, BmoaMechanisms off, BmoaMechanisms also, Survey *found,
                   GError **error) {
  const UnitListings *listings = listings_survey(piece, off, also, error);
  if (listings)
    *found = listings->survey;
  return listings != NULL;
}

/* Each file that needs any flag gets all of them, so that the user has one line to add. */
static void add_flags(const Workplace *place, const Plan *plan,
                      const char *policy_path G_GNUC_UNUSED, GStrvBuilder *flags) {
  BmoaMechanisms by_function = mechanisms_of_stage(BMOA_STAGE_PLUGIN);
  BmoaMechanisms off = 0;
  bool is_needed = false;
  FOR_EACH (const Toggle, toggle, plan) {
    const CatalogUnit *unit = &place->catalog->units[place->index];
    off |= flag_probe_translate(place, toggle) & by_function;
    is_needed |= (toggle->mechanisms & ~by_function & ~mechanisms_of_stage(BMOA_STAGE_LINK)) ||
                 ((toggle->mechanisms & by_function) && unit->suspect &&
                  scope_is_touched_by(unit->scope, toggle));
  }
  g_autoptr(GStrvBuilder) own = g_strv_builder_new();
  flags_add_off(place->piece->store, place->piece->unit, is_needed ? off : 0, own);
  flags_add_silencers(place->piece->store, place->piece->unit, own);
  g_auto(GStrv) words = g_strv_builder_end(own);
  g_strv_builder_addv(flags, (const char **)words);
}

static bool apply(const Workplace *place, const Plan *plan, char *const *flags,
                  const Object **object, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  add_flags(place, plan, NULL, builder);
  g_strv_builder_addv(builder, (const char **)flags);
  g_auto(GStrv) all = g_strv_builder_end(builder);
  if (*all)
    *object = edit_as_user(place->piece, all, NULL, error);
  if (*all && *object)
    flag_probe_remember(place->piece, all, *object);
  return *object != NULL;
}

static bool advise(const Workpiece *piece, BmoaMechanisms off, SourceEdit *edit) {
  if (piece->unit->compiler->family != COMPILER_GCC)
    return pragmas_advise(piece, off, edit);
  const Expanded *expanded = off && !(off & ~annotations_reach(piece, off, off))
                                 ? expanded_of(piece->store, piece->unit, (char *[]){NULL}, NULL)
                                 : NULL;
  if (!expanded || !expanded_defines(expanded, edit->function))
    return false;
  if (off & edit->function->unsafe_math_as)
    off |= BMOA_ONLY(BMOA_APPROX_FUNC);
  edit->attribute = annotation_against(piece, 0, off).attribute;
  return true;
}

static bool apply_edits(const Workpiece *piece, const GArray *edits, char *const *flags,
                        const Object **object, GError **error) {
  if (piece->unit->compiler->family != COMPILER_GCC)
    return pragmas_apply(piece, edits, flags, object, error);
  Workpiece edited = workpiece_with(piece, annotated_unit(piece, 0, edits, error));
  *object = edited.unit ? edit_as_user(&edited, flags, NULL, error) : NULL;
  return *object != NULL;
}

const Switches flag_switches = {.strict = strict,
                                .describe = describe,
                                .survey = survey,
                                .probe = flag_probe,
                                .with_side_effects = flag_probe_side_effects,
                                .apply = apply,
                                .add_flags = add_flags,
                                .advise = advise,
                                .apply_edits = apply_edits};
