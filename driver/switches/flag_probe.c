#include "switches/flag_probe.h"

#include "support/files.h"
#include "switches/annotations.h"
#include "switches/listings.h"
#include "variants/unfuse.h"

static const UnitListings *listings_of(const Workplace *place, GError **error) {
  const UnitListings *plain = listings_survey(place->piece, 0, place->catalog->also, error);
  BmoaMechanisms front_end = plain ? place->catalog->front_end_off & plain->survey.by_flag : 0;
  return front_end ? listings_survey(place->piece, front_end, place->catalog->also, error) : plain;
}

static BmoaMechanisms by_annotation(const Workpiece *piece, const UnitListings *listings,
                                    const Function *function) {
  const FunctionFacts *own = listings_function(listings, function);
  BmoaMechanisms reach =
      own ? GPOINTER_TO_UINT(g_hash_table_lookup(listings->annotatable, own->symbol)) : 0;
  return unfuse_serves(piece->unit) ? reach & ~BMOA_ONLY(BMOA_CONTRACTION) : reach;
}

BmoaMechanisms flag_probe_side_effects(const Workplace *place, const Function *function) {
  const UnitListings *listings = annotations_stop_inlining(place->piece) && !place->catalog->grafts
                                     ? listings_of(place, NULL)
                                     : NULL;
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

/* Only if all functions agree on it. */
static BmoaMechanisms unsafe_math_as(const Catalog *catalog) {
  BmoaMechanisms all = 0;
  for (guint i = 0; i < catalog->functions->len; i++)
    all |= ((const Function *)catalog->functions->pdata[i])->facts->unsafe_math_as;
  return __builtin_popcount(all) > 1 || (catalog->rewrote & BMOA_ONLY(BMOA_APPROX_FUNC)) ? 0 : all;
}

BmoaMechanisms flag_probe_translate(const Workplace *place, const Toggle *toggle) {
  BmoaMechanisms off = toggle->mechanisms;
  BmoaMechanisms owner =
      toggle->function ? toggle->function->facts->unsafe_math_as : unsafe_math_as(place->catalog);
  if (!owner || place->piece->unit->compiler->family != COMPILER_GCC)
    return off;
  return off & owner ? off | BMOA_ONLY(BMOA_APPROX_FUNC) : off & ~BMOA_ONLY(BMOA_APPROX_FUNC);
}

/* The toggles for this unit, with one for each function that another stands for. */
static Plan *plan_in_unit(const Workplace *place, const Plan *plan) {
  g_autoptr(Plan) within = plan_within(plan, place->catalog->units[place->index].scope);
  FOR_EACH (Toggle, toggle, within)
    toggle->mechanisms = flag_probe_translate(place, toggle);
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

static const Object *object_for_flags(Order order, GError **error) {
  g_autofree char *flags = digest_of_texts(order.flags);
  g_autofree char *key = g_strjoin(" ", "flags", workpiece_key(order.piece), flags, NULL);
  return store_remember(order.piece->store, key, carry_out, &order, NULL, error);
}

void flag_probe_remember(const Workpiece *piece, char *const *flags, const Object *object) {
  object_for_flags((Order){piece, flags, object}, NULL);
}

/* What the compiles for one plan have in common. */
typedef struct {
  const Workpiece *piece;
  const UnitListings *listings;
  const GArray *edits;
  GHashTable *unfused; /* from against_contraction */
  Grafts grafts;
} Probing;

/* Sets the flags with which it is compiled. */
static const Unit *unit_without(const Probing *probing, BmoaMechanisms off, GStrv *flags,
                                GError **error) {
  const Workpiece *piece = probing->piece;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  flags_add_off_only(piece->store, piece->unit, off, probing->listings->survey.by_flag, builder);
  if (probing->grafts)
    graft_add_flags(piece->unit, probing->grafts, builder);
  *flags = g_strv_builder_end(builder);
  /* The flags against other mechanisms would change macros too, and so does -fno-inline. */
  bool expands = probing->edits || probing->grafts ||
                 (off & ~(BMOA_ONLY(BMOA_CONTRACTION) | BMOA_ONLY(BMOA_VECTORIZATION)));
  return expands ? annotated_unit(piece, off, probing->edits, error) : piece->unit;
}

static const Listing *listing_without(const Probing *probing, BmoaMechanisms off, GError **error) {
  g_auto(GStrv) flags = NULL;
  const Unit *unit = unit_without(probing, off, &flags, error);
  return unit ? listing_of(probing->piece->store, unit, flags, error) : NULL;
}

static char *without_fusion(const Probing *probing, const Listing *listing) {
  g_autofree bool *chosen = g_new0(bool, listing->sites->len);
  for (guint i = 0; i < listing->sites->len; i++) {
    const Frame *frame =
        contracted_at(probing->listings, probing->piece, &g_array_index(listing->sites, Site, i));
    const Plan *own =
        frame ? g_hash_table_lookup(probing->unfused, frame_symbol(probing->piece, frame)) : NULL;
    FOR_EACH (const Toggle, toggle, own)
      chosen[i] |= !toggle->line.line || place_equal(toggle->line, frame->place);
  }
  return unfuse(listing, chosen);
}

/* By the symbols of functions, those of `mechanisms` that the plan switches off in them. */
static GHashTable *off_by_symbol(const UnitListings *listings, const Plan *plan,
                                 BmoaMechanisms mechanisms) {
  GHashTable *by_symbol = g_hash_table_new(NULL, NULL);
  FOR_EACH (const Toggle, toggle, plan) {
    const FunctionFacts *own = toggle->function && (toggle->mechanisms & mechanisms)
                                   ? listings_function(listings, toggle->function)
                                   : NULL;
    if (own)
      g_hash_table_insert(
          by_symbol, (gpointer)own->symbol,
          GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(by_symbol, own->symbol)) |
                           (toggle->mechanisms & mechanisms)));
  }
  return by_symbol;
}

static void donor_clear(gpointer data) {
  Donor *donor = data;
  g_free(donor->assembly);
  g_ptr_array_unref(donor->functions);
}

static int by_value(gconstpointer a, gconstpointer b) {
  return (a > b) - (a < b);
}

/* One compile for each set of mechanisms in `grafted`, which is from off_by_symbol. */
static GArray *donors_for(const Probing *probing, BmoaMechanisms off, GHashTable *grafted,
                          GError **error) {
  g_autoptr(GArray) donors = g_array_new(FALSE, FALSE, sizeof(Donor));
  g_array_set_clear_func(donors, donor_clear);
  g_autoptr(GList) sets = g_list_sort(g_hash_table_get_values(grafted), by_value);
  for (const GList *set = sets; set; set = set->next) {
    if (set->prev && set->prev->data == set->data)
      continue;
    const Listing *listing = listing_without(probing, off | GPOINTER_TO_UINT(set->data), error);
    if (!listing)
      return NULL;
    Donor donor = {without_fusion(probing, listing), g_ptr_array_new()};
    FOR_EACH (const Site, body, listing->bodies)
      if (site_holder(body) &&
          g_hash_table_lookup(grafted, frame_symbol(probing->piece, site_holder(body))) ==
              set->data)
        g_ptr_array_add(donor.functions, (gpointer)body->body);
    g_array_append_val(donors, donor);
  }
  return g_steal_pointer(&donors);
}

static const Object *by_assembly(const Probing *probing, BmoaMechanisms off, GHashTable *grafted,
                                 GError **error) {
  const Listing *listing = listing_without(probing, off, error);
  g_autoptr(GArray) donors = listing ? donors_for(probing, off, grafted, error) : NULL;
  if (!donors)
    return NULL;
  g_autofree char *host = without_fusion(probing, listing);
  g_autofree char *text = donors->len ? graft(host, donors) : g_steal_pointer(&host);
  return assemble_text(probing->piece->store, probing->piece->unit, text, error);
}

static bool has_placebo(const Plan *plan) {
  FOR_EACH (const Toggle, toggle, plan)
    if (toggle->placebo)
      return true;
  return false;
}

bool flag_probe(const Workplace *place, const Plan *plan, const Object **object, GError **error) {
  const Workpiece *piece = place->piece;
  const UnitListings *listings = listings_of(place, error);
  if (!listings)
    return false;
  g_autoptr(Plan) own = plan_in_unit(place, plan);
  BmoaMechanisms off = plan_mechanisms_in(own, NULL) & listings->survey.by_flag;
  BmoaMechanisms left = listings->survey.by_flag & ~off;
  BmoaMechanisms split = unfuse_serves(piece->unit) ? left & BMOA_ONLY(BMOA_CONTRACTION) : 0;
  Grafts grafts = place->catalog->grafts;
  g_autoptr(GArray) edits = edits_for(place, listings, grafts ? NULL : own, left);
  g_autoptr(GHashTable) unfused = against_contraction(listings, split ? own : NULL);
  g_autoptr(GHashTable) grafted = off_by_symbol(listings, grafts ? own : NULL, left & ~split);
  Probing probing = {piece, listings, edits->len ? edits : NULL, unfused,
                     g_hash_table_size(grafted) || has_placebo(own) ? grafts : GRAFTS_NONE};
  if (probing.grafts || g_hash_table_size(unfused)) {
    *object = by_assembly(&probing, off, grafted, error);
  } else if (off || probing.edits) {
    g_auto(GStrv) flags = NULL;
    Workpiece edited = workpiece_with(piece, unit_without(&probing, off, &flags, error));
    *object = edited.unit ? object_for_flags((Order){&edited, flags, NULL}, error) : NULL;
  }
  return *object != NULL;
}
