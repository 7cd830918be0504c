/* Switches mechanisms without the plugin: in a unit by the compiler's own flags, in a function by
 * an annotation, and contraction, down to a line, in the assembly. */
#include "support/files.h"
#include "switches/annotations.h"
#include "switches/listings.h"
#include "switches/pragmas.h"
#include "variants/unfuse.h"

static const Object *strict(const Workpiece *piece, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  flags_add_strict(piece->unit->compiler, builder);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  Workpiece plain = {piece->store, unannotated_unit(piece, flags, error), piece->returns};
  return plain.unit ? edit_from_source(&plain, flags, NULL, error) : NULL;
}

static bool describe(const Workpiece *piece G_GNUC_UNUSED, const Facts **facts G_GNUC_UNUSED,
                     GError **error G_GNUC_UNUSED) {
  return true;
}

/* No function can be given the body that it has without `off`, so that changes nothing. */
static bool survey(const Workpiece *piece, BmoaMechanisms off G_GNUC_UNUSED, Survey *found,
                   GError **error) {
  const UnitListings *listings = listings_survey(piece, error);
  if (listings)
    *found = listings->survey;
  return listings != NULL;
}

static BmoaMechanisms by_annotation(const Workpiece *piece, const UnitListings *listings,
                                    const Function *function) {
  const FunctionFacts *own = listings_function(listings, function);
  BmoaMechanisms reach =
      own ? GPOINTER_TO_UINT(g_hash_table_lookup(listings->annotatable, own->symbol)) : 0;
  return unfuse_serves(piece->unit) ? reach & ~BMOA_ONLY(BMOA_CONTRACTION) : reach;
}

static BmoaMechanisms with_side_effects(const Workplace *place, const Function *function) {
  const UnitListings *listings =
      annotations_stop_inlining(place->piece) ? listings_survey(place->piece, NULL) : NULL;
  return listings ? by_annotation(place->piece, listings, function) : 0;
}

static void add_inlined(Plan *plan, Toggle toggle, GHashTable *seen) {
  const GPtrArray *callees = toggle.function->callees;
  for (guint i = 0; i < callees->len; i++) {
    toggle.function = callees->pdata[i];
    if (!g_hash_table_add(seen, callees->pdata[i]))
      continue;
    plan_add(plan, toggle);
    add_inlined(plan, toggle, seen);
  }
}

/* The toggles for this unit, with one for each function that another stands for. */
static Plan *plan_in_unit(const Workplace *place, const Plan *plan) {
  g_autoptr(Plan) within = plan_within(plan, place->catalog->units[place->index].scope);
  Plan *own = plan_join(within, NULL);
  FOR_EACH (const Toggle, toggle, within) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (toggle->function && toggle->function->with_inlined)
      add_inlined(own, *toggle, seen);
  }
  return own;
}

static GArray *edits_for(const Workplace *place, const UnitListings *listings, const Plan *plan,
                         BmoaMechanisms enabled) {
  GArray *edits = source_edits_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  FOR_EACH (const Toggle, toggle, plan) {
    const Function *function = toggle->function;
    if (!function || !g_hash_table_add(seen, (gpointer)function))
      continue;
    BmoaMechanisms reach = by_annotation(place->piece, listings, function);
    BmoaMechanisms off = plan_mechanisms_in(plan, function) & enabled & reach;
    if (!off && !(reach && toggle->placebo && annotations_stop_inlining(place->piece)))
      continue;
    SourceEdit edit = annotation_against(place->piece, enabled, off);
    edit.function = listings_function(listings, function);
    g_array_append_val(edits, edit);
  }
  return edits;
}

/* Of Toggle, by the symbols of their functions. */
static GHashTable *against_contraction(const UnitListings *listings, const Plan *plan) {
  GHashTable *by_symbol = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  FOR_EACH (const Toggle, toggle, plan) {
    const FunctionFacts *own =
        toggle->function ? listings_function(listings, toggle->function) : NULL;
    if (!own || !(toggle->mechanisms & BMOA_ONLY(BMOA_CONTRACTION)))
      continue;
    gpointer symbol = (gpointer)own->symbol;
    if (!g_hash_table_contains(by_symbol, symbol))
      g_hash_table_insert(by_symbol, symbol, plan_new());
    plan_add(g_hash_table_lookup(by_symbol, symbol), *toggle);
  }
  return by_symbol;
}

static const Object *without_fusion(const Workpiece *piece, const UnitListings *listings,
                                    const Listing *listing, GHashTable *toggles, GError **error) {
  g_autofree bool *chosen = g_new0(bool, listing->sites->len);
  for (guint i = 0; i < listing->sites->len; i++) {
    const Site *site = &g_array_index(listing->sites, Site, i);
    const Plan *own = site_is_contracted(listings, site)
                          ? g_hash_table_lookup(toggles, frame_symbol(piece, site_frame(site)))
                          : NULL;
    FOR_EACH (const Toggle, toggle, own)
      chosen[i] |= !toggle->line.line || place_equal(toggle->line, site_frame(site)->place);
  }
  return unfuse(piece->store, piece->unit, listing, chosen, error);
}

typedef struct {
  const Workpiece *piece;
  char *const *flags;
  const Object *ready; /* or NULL */
} Order;

static void *carry_out(void *data, GError **error) {
  const Order *order = data;
  return (void *)(order->ready ? order->ready
                               : edit_from_source(order->piece, order->flags, NULL, error));
}

/* A fix that has been tried serves as a probe: warnings change no code. */
static const Object *object_for_flags(Order order, GError **error) {
  g_autofree char *flags = digest_of_texts(order.flags);
  g_autofree char *key = g_strjoin(" ", "flags", workpiece_key(order.piece), flags, NULL);
  return store_remember(order.piece->store, key, carry_out, &order, NULL, error);
}

static bool probe(const Workplace *place, const Plan *plan, const Object **object, GError **error) {
  const Workpiece *piece = place->piece;
  const UnitListings *listings = listings_survey(piece, error);
  if (!listings)
    return false;
  BmoaMechanisms enabled = listings->survey.by_flag;
  BmoaMechanisms off = plan_mechanisms_in(plan, NULL) & enabled;
  g_autoptr(Plan) own = plan_in_unit(place, plan);
  g_autoptr(GArray) edits = edits_for(place, listings, own, enabled & ~off);
  bool unfuses = unfuse_serves(piece->unit) && (enabled & ~off & BMOA_ONLY(BMOA_CONTRACTION));
  g_autoptr(GHashTable) toggles = against_contraction(listings, unfuses ? own : NULL);
  if (!off && !edits->len && !g_hash_table_size(toggles))
    return true;

  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  flags_add_off_only(piece->unit->compiler, off, enabled, builder);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  /* The flags against other mechanisms would change macros too. */
  bool expands =
      edits->len || (off & ~(BMOA_ONLY(BMOA_CONTRACTION) | BMOA_ONLY(BMOA_VECTORIZATION)));
  Workpiece edited = {piece->store,
                      expands ? annotated_unit(piece, off, edits, error) : piece->unit,
                      piece->returns};
  if (!edited.unit)
    return false;
  if (g_hash_table_size(toggles)) {
    const Listing *listing = listing_of(piece->store, edited.unit, flags, error);
    *object = listing ? without_fusion(piece, listings, listing, toggles, error) : NULL;
  } else {
    *object = object_for_flags((Order){&edited, flags, NULL}, error);
  }
  return *object != NULL;
}

/* Each file that needs any flag gets all of them, so that the user has one line to add. */
static void add_flags(const Workplace *place, const Plan *plan,
                      const char *policy_path G_GNUC_UNUSED, GStrvBuilder *flags) {
  BmoaMechanisms by_function = mechanisms_of_stage(BMOA_STAGE_PLUGIN);
  BmoaMechanisms off = 0;
  bool is_needed = false;
  FOR_EACH (const Toggle, toggle, plan) {
    const CatalogUnit *unit = &place->catalog->units[place->index];
    off |= toggle->mechanisms & by_function;
    is_needed |= (toggle->mechanisms & ~by_function & ~mechanisms_of_stage(BMOA_STAGE_LINK)) ||
                 ((toggle->mechanisms & by_function) && unit->suspect &&
                  scope_is_touched_by(unit->scope, toggle));
  }
  g_autoptr(GStrvBuilder) own = g_strv_builder_new();
  flags_add_off(place->piece->unit->compiler, is_needed ? off : 0, own);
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
    object_for_flags((Order){place->piece, all, *object}, NULL);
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
  edit->attribute = annotation_against(piece, 0, off).attribute;
  return true;
}

static bool apply_edits(const Workpiece *piece, const GArray *edits, char *const *flags,
                        const Object **object, GError **error) {
  if (piece->unit->compiler->family != COMPILER_GCC)
    return pragmas_apply(piece, edits, flags, object, error);
  Workpiece edited = {piece->store, annotated_unit(piece, 0, edits, error), piece->returns};
  *object = edited.unit ? edit_as_user(&edited, flags, NULL, error) : NULL;
  return *object != NULL;
}

const Switches flag_switches = {.strict = strict,
                                .describe = describe,
                                .survey = survey,
                                .probe = probe,
                                .with_side_effects = with_side_effects,
                                .apply = apply,
                                .add_flags = add_flags,
                                .advise = advise,
                                .apply_edits = apply_edits};
