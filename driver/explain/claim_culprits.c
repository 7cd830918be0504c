/* The records on culprits. */
#include "explain/claims.h"
#include "explain/source.h"

static int by_place(gconstpointer a, gconstpointer b) {
  const Place *x = a;
  const Place *y = b;
  return x->file == y->file ? (x->line > y->line) - (x->line < y->line) : strcmp(x->file, y->file);
}

static void add_other_lines(GArray *places, const FunctionFacts *facts,
                            const FunctionFacts *other) {
  FOR_EACH (const LineFacts, line, facts->lines) {
    const LineFacts *same = facts_line_at(other, line->place);
    if (!same || same->digest != line->digest)
      g_array_append_val(places, line->place);
  }
}

/* What its fix switches off. A template's lines may stand with another of its instances. */
static Plan *toggles_in(const Culprits *culprits, const Culprit *culprit) {
  Plan *toggles = plan_join(culprit->toggles, NULL);
  FOR_EACH (const Culprit, other, culprit->lines_searched ? culprits->list : NULL)
    FOR_EACH (const Toggle, toggle, other == culprit ? NULL : other->toggles)
      if (toggle->line.line && facts_line_at(culprit->function->facts, toggle->line))
        plan_add(toggles, *toggle);
  return toggles;
}

/* Without pairs of its own, a culprit gets only mechanisms that rewrote something in it. */
static BmoaMechanisms mechanisms_of(const Attribution *attribution, const Culprit *culprit,
                                    const Plan *toggles) {
  BmoaMechanisms off = 0;
  FOR_EACH (const Toggle, toggle, toggles)
    off |= toggle->mechanisms;
  return (culprit->spliced | (culprit->separated ? off : off & culprit_rewrote(culprit))) &
         attribution_supported(attribution->pairs->results);
}

/* Its function, and the inlined callees that were switched together with it. */
static GPtrArray *functions_of(const Culprit *culprit) {
  GPtrArray *functions = g_ptr_array_new();
  g_ptr_array_add(functions, (gpointer)culprit->function);
  bool with_callees = culprit->grafted_with_inlined || culprit->function->with_inlined;
  for (guint i = 0; with_callees && i < functions->len; i++) {
    const GPtrArray *callees = ((const Function *)functions->pdata[i])->callees;
    for (guint callee = 0; callee < callees->len; callee++)
      if (!g_ptr_array_find(functions, callees->pdata[callee], NULL))
        g_ptr_array_add(functions, callees->pdata[callee]);
  }
  return functions;
}

/* Of Rewrite. */
static GArray *rewrites_of(const Culprit *culprit) {
  GArray *rewrites = g_array_new(FALSE, FALSE, sizeof(Rewrite));
  g_autoptr(GPtrArray) functions = functions_of(culprit);
  for (guint i = 0; i < functions->len; i++) {
    const GArray *own = ((const Function *)functions->pdata[i])->rewrites;
    g_array_append_vals(rewrites, own->data, own->len);
  }
  return rewrites;
}

/* A call keeps its place through inlining. So if folding alone is the cause, and only one of the
 * culprit's functions has a folded call, it is that one. Otherwise NULL. */
static const Function *sole_folder(const Culprit *culprit, BmoaMechanisms mechanisms) {
  g_autoptr(GPtrArray) functions = functions_of(culprit);
  for (guint i = functions->len; i-- > 0;)
    if (!(((const Function *)functions->pdata[i])->rewrote & mechanisms))
      g_ptr_array_remove_index(functions, i);
  return mechanisms == BMOA_ONLY(BMOA_CONSTANT_FOLDING) && functions->len == 1 ? functions->pdata[0]
                                                                               : NULL;
}

/* Of Place, sorted. Where they were not searched, those that `mechanisms` rewrote. */
static GArray *places_of(const Culprit *culprit, const Plan *toggles, BmoaMechanisms mechanisms) {
  const Function *function = culprit->function;
  GArray *places = g_array_new(FALSE, FALSE, sizeof(Place));
  FOR_EACH (const Toggle, toggle, toggles)
    if (toggle->line.line)
      g_array_append_val(places, toggle->line);
  g_autoptr(GArray) rewrites = rewrites_of(culprit);
  FOR_EACH (const Rewrite, rewrite, culprit->lines_searched ? NULL : rewrites)
    if (!rewrite->remark && rewrite->place.line && (rewrite->mechanisms & mechanisms))
      g_array_append_val(places, rewrite->place);
  if (culprit->spliced && function->relaxed_facts) {
    add_other_lines(places, function->facts, function->relaxed_facts);
    add_other_lines(places, function->relaxed_facts, function->facts);
  }
  g_array_sort(places, by_place);
  return places;
}

/* The function's own, unless #line or #include puts all of the lines in another. */
static const char *file_of(const Function *function, const GArray *places) {
  FOR_EACH (const Place, place, places)
    if (place->file == function->facts->place.file)
      return place->file;
  return places->len ? g_array_index(places, Place, 0).file : function->facts->place.file;
}

static json_t *lines_to_json(const Contrast *contrast, const GArray *places, const char *file) {
  json_t *own = json_array();
  json_t *elsewhere = json_array();
  FOR_EACH (const Place, place, places) {
    if (place != array_start(places) && place_equal(place[-1], *place))
      continue;
    if (place->file == file)
      json_array_append_new(own, json_integer(place->line));
    else
      json_array_append_new(elsewhere,
                            json_pack("{ss si}", "file", contrast_short_path(contrast, place->file),
                                      "line", place->line));
  }
  return json_pack("{so so}", "lines", own, "lines_elsewhere", elsewhere);
}

static int by_relevance(gconstpointer a, gconstpointer b, gpointer mechanisms) {
  return !(((const Rewrite *)a)->mechanisms & GPOINTER_TO_UINT(mechanisms)) -
         !(((const Rewrite *)b)->mechanisms & GPOINTER_TO_UINT(mechanisms));
}

/* How a fusion is worded depends on the passes before it. */
static bool both_sides_make(const Rewrite *rewrite, const GArray *rewrites) {
  FOR_EACH (const Rewrite, other,
            rewrite->mechanisms == BMOA_ONLY(BMOA_CONTRACTION) ? rewrites : NULL)
    if (other->of_baseline != rewrite->of_baseline && other->pass == rewrite->pass &&
        other->mechanisms == rewrite->mechanisms && place_equal(other->place, rewrite->place))
      return true;
  return rewrite->of_baseline && rewrite->of_candidate;
}

static json_t *corroboration_of(const Leg *leg, const Culprit *culprit, BmoaMechanisms mechanisms) {
  json_t *passes = json_array();
  json_t *rewrites = json_array();
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  if (culprit->spliced && culprit->function->relaxed_facts && g_hash_table_add(seen, "front end"))
    json_array_append_new(passes, json_string("front end"));
  g_autoptr(GArray) own = rewrites_of(culprit);
  g_array_sort_with_data(own, by_relevance, GUINT_TO_POINTER(mechanisms));
  FOR_EACH (const Rewrite, rewrite, own) {
    if (both_sides_make(rewrite, own))
      continue;
    json_t *entry = rewrite_to_json(rewrite);
    if (rewrite->of_baseline || leg->side == BASELINE)
      json_object_set_new(entry, "side", json_string(side_names[BASELINE]));
    json_array_append_new(rewrites, entry);
    if (!rewrite->remark && g_hash_table_add(seen, (gpointer)rewrite->pass))
      json_array_append_new(passes, json_string(rewrite->pass));
  }
  return json_pack("{so so}", "passes", passes, "rewrites", rewrites);
}

/* NULL if it is not known. */
static const char *side_of(const Leg *leg, const Pair *pair) {
  static const char *const names[] = {NULL, "baseline", "candidate", "both"};
  if (leg->side != SIDE_COUNT)
    return side_names[leg->side];
  const Culprits *culprits = leg->attribution->culprits;
  for (guint i = 0; culprits && i < MIN(culprits->list->len, FEW_CULPRITS); i++)
    if (g_array_index(culprits->list, Culprit, i).pair == pair)
      return names[leg->changed_sides[i]];
  return NULL;
}

/* `leg` is NULL for the middle one. */
static json_t *claim_any(Ledger *ledger, const Legs *legs, const Leg *leg, const Pair *pair,
                         BmoaMechanisms mechanisms, bool separated, const char *path,
                         GError **error) {
  const Contrast *contrast = legs->whole;
  Claim claim = claim_on(legs, leg ? leg->side : SIDE_COUNT, "culprit",
                         attribution_culprit_label(legs->pairs, mechanisms, separated), pair->runs);
  claim.baseline = contrast->sides[BASELINE]->local_name;
  json_t *record = ledger_add(ledger, &claim, error);
  if (!record)
    return NULL;
  json_object_update_new(record_whole_context(record),
                         json_pack("{sn sn so so si s[] so sb s[] s[]}", "function", "symbol",
                                   "file", json_text(contrast_short_path(contrast, path)), "path",
                                   json_text(path), "line", 0, "lines", "mechanisms",
                                   mechanisms_to_json(mechanisms), "separated", separated,
                                   "instantiated_from", "source"));
  const char *side = leg && !contrast->sides[BASELINE]->strict ? side_of(leg, pair) : NULL;
  if (side)
    record_set_context(record, "side", json_string(side));
  record_set_evidence(record, "pair", json_string(pair->screened ? "screen" : "builds"));
  record_set_evidence(record, "corroborating", json_pack("{s[] s[]}", "passes", "rewrites"));
  return record;
}

/* Whether the code that its switch has changed may have been written in a callee. GCC fuses after
 * inlining, by the options of the function that holds the code, and always_inline brings other
 * code under them too. */
static bool holds_inlined(const Culprit *culprit, BmoaMechanisms mechanisms) {
  const Function *function = culprit->function;
  BmoaMechanisms elsewhere = BMOA_ONLY(BMOA_CONTRACTION);
  for (guint i = 0; i < function->callees->len; i++)
    elsewhere |= ((const Function *)function->callees->pdata[i])->rewrote | ~function->rewrote;
  FOR_EACH (const Rewrite, rewrite, function->rewrites)
    FOR_EACH (const Toggle, toggle, rewrite->may_be_inlined ? culprit->toggles : NULL)
      if ((toggle->mechanisms & rewrite->mechanisms) &&
          (!toggle->line.line || place_equal(toggle->line, rewrite->place)))
        return true;
  return function->with_inlined || culprit->grafted_with_inlined ||
         (mechanisms & culprit->with_side_effects & elsewhere);
}

/* A library's own function, such as std::accumulate, would tell the user nothing. */
static json_t *callers_of(const Contrast *contrast, const Culprit *culprit) {
  json_t *names = json_array();
  for (guint i = 0; i < culprit->callers->len; i++) {
    const Function *caller = culprit->callers->pdata[i];
    if (!source_is_of_library(contrast, caller))
      json_array_append_new(names, json_string(caller->facts->name));
  }
  return names;
}

static bool claim_function(Ledger *ledger, const Legs *legs, const Leg *leg, const Culprit *culprit,
                           Depth depth, GArray *claimed, GError **error) {
  const Attribution *attribution = leg->attribution;
  const Broad *broad = attribution->broad;
  g_autoptr(Plan) toggles = toggles_in(attribution->culprits, culprit);
  BmoaMechanisms mechanisms = mechanisms_of(attribution, culprit, toggles);
  const Function *folder = sole_folder(culprit, mechanisms);
  const Function *function = folder ? folder : culprit->function;
  g_autoptr(GArray) places = places_of(culprit, toggles, mechanisms);
  g_array_set_size(places, depth >= DEPTH_LINE ? places->len : 0);
  const char *file = file_of(function, places);
  bool only_spliced = culprit->spliced && !toggles->len;
  json_t *record = claim_any(ledger, legs, leg, culprit->pair, mechanisms,
                             culprit->separated || only_spliced, file, error);
  if (!record)
    return false;
  g_array_append_vals(claimed, &(CulpritPass){leg, culprit, .record = record}, 1);
  json_t *context = record_whole_context(record);
  json_object_update_new(context, lines_to_json(&broad->contrast, places, file));
  json_object_update_new(
      context, json_pack("{ss ss si sb so so}", "function", function->facts->name, "symbol",
                         function->facts->symbol, "line",
                         file == function->facts->place.file ? function->facts->place.line : 0,
                         "lines_searched",
                         depth >= DEPTH_LINE &&
                             (culprit->lines_searched || (only_spliced && function->relaxed_facts)),
                         "instantiated_from",
                         source_instantiations(&broad->contrast, broad->catalog, function),
                         "source", source_text(function, file)));
  record_set_context(record, "callers", callers_of(&broad->contrast, culprit));
  if (!folder && holds_inlined(culprit, mechanisms))
    record_set_context(record, "holds_inlined", json_true());
  record_set_evidence(record, "corroborating", corroboration_of(leg, culprit, mechanisms));
  return true;
}

static bool claim_outer_leg(Ledger *ledger, const Legs *legs, const Leg *leg, Depth depth,
                            GArray *claimed, GError **error) {
  const Attribution *attribution = leg->attribution;
  const Broad *broad = attribution->broad;
  FOR_EACH (const Culprit, culprit, attribution->culprits ? attribution->culprits->list : NULL)
    if (culprit->function && !claim_function(ledger, legs, leg, culprit, depth, claimed, error))
      return false;
  FOR_EACH (const FileCulprit, file, attribution->files) {
    BmoaMechanisms mechanisms = attribution_supported(attribution->pairs->results) &
                                broad->catalog->units[file->unit].present;
    json_t *record =
        claim_any(ledger, legs, leg, file->pair, mechanisms, attribution->files->len == 1,
                  contrast_source(&broad->contrast, file->unit), error);
    if (!record)
      return false;
    g_array_append_vals(claimed, &(CulpritPass){leg, .unit = file->unit, .record = record}, 1);
  }
  return true;
}

bool claim_culprits(Ledger *ledger, const Legs *legs, Depth depth, GArray *claimed,
                    GError **error) {
  FOR_EACH (const Leg, leg, legs->outer)
    if (!claim_outer_leg(ledger, legs, leg, depth, claimed, error))
      return false;
  FOR_EACH (const FileCulprit, file, legs->middle_files)
    if (!claim_any(ledger, legs, NULL, file->pair, 0, true,
                   contrast_source(&legs->middle, file->unit), error))
      return false;
  return true;
}
