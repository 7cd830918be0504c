#include "switches/listings.h"

#include "support/parallel.h"
#include "switches/annotations.h"
#include "switches/differences.h"
#include "variants/machine.h"
#include "variants/unfuse.h"

/* The listings are those without each mechanism, and then these. The last two are not optimized, so
 * they have every function. One keeps the candidate's macros, and one the columns of the source. */
enum { AS_BUILT = BMOA_MECHANISM_COUNT, STRICT, UNOPTIMIZED, AS_WRITTEN, LISTING_COUNT };

static const char pass_name[] = "machine code";

typedef struct {
  const Workpiece *piece;
  BmoaMechanisms front_end, also, enabled, rewrote;
  bool wanted[LISTING_COUNT];
  const Listing *listings[LISTING_COUNT];
  Facts *facts;
  GHashTable *indices; /* a symbol -> its function's index in the facts, plus 1 */
  GArray *rewrites;
  UnitListings *result;
} Work;

const FunctionFacts *listings_function(const UnitListings *listings, const Function *function) {
  const FunctionFacts *at_place = NULL;
  FOR_EACH (const FunctionFacts, own, listings->survey.facts->functions) {
    if (own->symbol == function->facts->symbol)
      return own;
    at_place = place_equal(own->place, function->facts->place) ? own : at_place;
  }
  /* Only the plugin's facts have a digest. */
  return function->facts->digest ? at_place : NULL;
}

const Frame *contracted_at(const UnitListings *listings, const Workpiece *piece, const Site *site) {
  if (!site->fused || !site_frame(site))
    return NULL;
  FOR_EACH (const Place, place, listings->fused_by_source)
    if (place_equal(*place, site_frame(site)->place))
      return NULL;
  return authors_of_fused(listings->authors, piece, site);
}

/* Valid until the next call. */
static FunctionFacts *function_of(Work *work, const Frame *frame) {
  GArray *functions = work->facts->functions;
  const char *symbol = frame_symbol(work->piece, frame);
  if (!g_hash_table_contains(work->indices, symbol)) {
    FunctionFacts function = {symbol, frame_name(frame), .place = frame->start,
                              .lines = g_array_new(FALSE, FALSE, sizeof(LineFacts)),
                              .calls = g_array_new(FALSE, FALSE, sizeof(CallFacts))};
    g_array_append_val(functions, function);
    g_hash_table_insert(work->indices, (gpointer)symbol, GUINT_TO_POINTER(functions->len));
  }
  return &g_array_index(functions, FunctionFacts,
                        GPOINTER_TO_UINT(g_hash_table_lookup(work->indices, symbol)) - 1);
}

static void add_line(Work *work, const Frame *frame) {
  FunctionFacts *function = function_of(work, frame);
  if (!facts_line_at(function, frame->place))
    g_array_append_vals(function->lines, &(LineFacts){.place = frame->place}, 1);
}

static void add_call(Work *work, const Frame *caller, const Frame *callee) {
  CallFacts call = {frame_symbol(work->piece, callee), caller->place};
  GArray *calls = function_of(work, caller)->calls;
  FOR_EACH (const CallFacts, known, calls)
    if (known->symbol == call.symbol && place_equal(known->place, call.place))
      return;
  g_array_append_val(calls, call);
}

static void add_functions(Work *work, const Listing *listing) {
  FOR_EACH (const Site, site, listing ? listing->sites : NULL) {
    const Frame *frames = site_frame(site);
    if (!frames)
      continue;
    add_line(work, frames);
    function_of(work, frames)->operations++;
    for (guint i = 1; i < site->frames->len; i++)
      add_call(work, &frames[i], &frames[i - 1]);
  }
}

static void add_rewrite(Work *work, const Frame *frame, BmoaMechanism mechanism, const char *before,
                        const char *after, bool may_be_inlined) {
  Rewrite rewrite = {frame_symbol(work->piece, frame),
                     g_intern_static_string(pass_name),
                     frame->place,
                     BMOA_ONLY(mechanism),
                     g_intern_string(before),
                     g_intern_string(after),
                     .may_be_inlined = may_be_inlined};
  FOR_EACH (Rewrite, known, work->rewrites) {
    if (known->symbol != rewrite.symbol || !place_equal(known->place, rewrite.place) ||
        known->before != rewrite.before || known->after != rewrite.after)
      continue;
    known->mechanisms |= rewrite.mechanisms;
    known->may_be_inlined |= may_be_inlined;
    return;
  }
  rewrite.partners = g_ptr_array_new();
  g_array_append_val(work->rewrites, rewrite);
}

static void add_contractions(Work *work) {
  FOR_EACH (const Site, site, work->listings[STRICT] ? work->listings[STRICT]->sites : NULL)
    if (site->fused && site_frame(site))
      g_array_append_val(work->result->fused_by_source, site_frame(site)->place);
  BmoaMechanisms switchable = unfuse_serves(work->piece->unit) ? BMOA_ONLY(BMOA_CONTRACTION) : 0;
  FOR_EACH (const Site, site, work->listings[AS_BUILT]->sites) {
    const Frame *frame = contracted_at(work->result, work->piece, site);
    if (!frame)
      continue;
    const Authors *authors = work->result->authors;
    add_line(work, frame);
    add_rewrite(work, frame, BMOA_CONTRACTION, "multiply, add", site->mnemonic,
                !authors_vouch_for_add(authors, frame) &&
                    authors_holding(authors, frame_symbol(work->piece, frame)) != HOLDS_OWN);
    function_of(work, frame)->mechanisms |= switchable;
  }
  /* Another unit may fuse other lines of an inline function. */
  FOR_EACH (const FunctionFacts, function, work->facts->functions)
    FOR_EACH (LineFacts, line, function->lines)
      line->mechanisms = switchable;
}

/* A changed math function outweighs a changed division, and that any other regrouping. */
static void note_unsafe_math(Work *work, const GArray *differences) {
  static const BmoaMechanisms kinds[] = {BMOA_ONLY(BMOA_REASSOCIATION), BMOA_ONLY(BMOA_RECIPROCAL),
                                         0};
  for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
    FOR_EACH (const LineDifference, line, differences) {
      const bool is_of_kind[] = {true, line->in_division, line->in_functions};
      FOR_EACH (const Frame, frame, is_of_kind[kind] ? line->site->frames : NULL)
        function_of(work, frame)->unsafe_math_as = kinds[kind] & work->enabled;
    }
  }
}

static void add_differences(Work *work, BmoaMechanism mechanism) {
  const Listing *with = work->listings[mechanism == BMOA_SOURCE_MACRO ? UNOPTIMIZED : AS_BUILT];
  if (!with || !work->listings[mechanism])
    return;
  g_autoptr(GArray) differences = differences_between(work->piece, work->listings[mechanism], with,
                                                      mechanism == BMOA_SOURCE_MACRO);
  bool is_unsafe_math =
      mechanism == BMOA_APPROX_FUNC && work->piece->unit->compiler->family == COMPILER_GCC;
  if (is_unsafe_math)
    note_unsafe_math(work, differences);
  FOR_EACH (const LineDifference, line, differences) {
    const Frame *frame = site_frame(line->site);
    if (mechanism == BMOA_CONSTANT_FOLDING && !line->loses_calls)
      continue;
    work->rewrote |= BMOA_ONLY(mechanism);
    BmoaMechanisms other = is_unsafe_math ? function_of(work, frame)->unsafe_math_as : 0;
    add_rewrite(work, frame, other ? (BmoaMechanism)__builtin_ctz(other) : mechanism, line->before,
                line->after, false);
  }
}

/* Also one that only calls another, as a macro may choose which. */
static void add_graftable(Work *work, const Listing *listing) {
  FOR_EACH (const Site, body, listing ? listing->bodies : NULL) {
    FunctionFacts *function = site_holder(body) ? function_of(work, site_holder(body)) : NULL;
    if (!function)
      continue;
    function->graftable = work->enabled & ~mechanisms_of_stage(BMOA_STAGE_LINK);
    function->holds = MAX(authors_holding(work->result->authors, function->symbol),
                          function->calls->len ? HOLDS_IF_INLINED : HOLDS_OWN);
  }
}

/* If the compiler refuses one annotation, none is offered. */
static void add_annotatable(Work *work) {
  const Workpiece *piece = work->piece;
  const Expanded *expanded = piece->unit->language != LANGUAGE_FORTRAN
                                 ? expanded_of(piece->store, piece->unit, (char *[]){NULL}, NULL)
                                 : NULL;
  g_autoptr(GHashTable) rewrote = g_hash_table_new(NULL, NULL);
  FOR_EACH (const Rewrite, rewrite, work->rewrites)
    g_hash_table_insert(
        rewrote, (gpointer)rewrite->symbol,
        GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(rewrote, rewrite->symbol)) |
                         rewrite->mechanisms));
  g_autoptr(GArray) edits = source_edits_new();
  FOR_EACH (const FunctionFacts, function, expanded ? work->facts->functions : NULL) {
    BmoaMechanisms reach = annotations_reach(
        piece, work->enabled, GPOINTER_TO_UINT(g_hash_table_lookup(rewrote, function->symbol)));
    if (!reach || !expanded_defines(expanded, function))
      continue;
    SourceEdit edit = annotation_against(piece, work->enabled, reach);
    edit.function = function;
    g_array_append_val(edits, edit);
    g_hash_table_insert(work->result->annotatable, (gpointer)function->symbol,
                        GUINT_TO_POINTER(reach));
  }
  const Unit *unit = edits->len ? annotated_unit(piece, 0, edits, NULL) : NULL;
  if (!unit || !compile_source(piece->store, unit, (char *[]){"-O0", NULL}, NULL))
    g_hash_table_remove_all(work->result->annotatable);
  FOR_EACH (FunctionFacts, function, work->facts->functions)
    if (function->operations)
      function->mechanisms |=
          GPOINTER_TO_UINT(g_hash_table_lookup(work->result->annotatable, function->symbol));
}

/* Listings only guide and narrow, so an analysis goes on where one cannot be made. */
static bool make_listing(unsigned index, void *data, GError **error G_GNUC_UNUSED) {
  Work *work = data;
  const Workpiece *piece = work->piece;
  if (!work->wanted[index])
    return true;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  /* What a macro selects shows best before the optimizer has been at it. */
  if (index >= UNOPTIMIZED || index == BMOA_SOURCE_MACRO)
    g_strv_builder_add(builder, "-O0");
  if (index >= STRICT || index == BMOA_SOURCE_MACRO)
    flags_add_strict(piece->unit->compiler, builder);
  else if (index != AS_BUILT)
    flags_add_off_only(piece->store, piece->unit, BMOA_ONLY(index), work->enabled, builder);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  BmoaMechanisms off = index < AS_BUILT ? BMOA_ONLY(index) : 0;
  const Unit *unit =
      off || index == UNOPTIMIZED ? annotated_unit(piece, off, NULL, NULL) : piece->unit;
  work->listings[index] = unit ? listing_of(piece->store, unit, flags, NULL) : NULL;
  return true;
}

static bool fuses_when_strict(const Workpiece *piece) {
  const Object *strict = flag_switches.strict(piece, NULL);
  if (!strict || object_is_for_lto(strict))
    return true;
  const GArray *functions = machine_functions(piece->store, strict->path, strict->digest, NULL);
  FOR_EACH (const MachineFunction, function, functions)
    if (function->counts.marks[MARK_FMA])
      return true;
  return !functions;
}

static bool calls_complex_routine(const Listing *listing) {
  FOR_EACH (const Site, site, listing->sites)
    if (g_pattern_match_simple("call __*c3", site->mnemonic))
      return true;
  return false;
}

static bool fuses(const Listing *listing) {
  FOR_EACH (const Site, site, listing ? listing->sites : NULL)
    if (site->fused)
      return true;
  return false;
}

/* An old clang drops complex-range with any permission of fast math. Its work must not pass for
 * theirs. */
static bool hides_complex_range(const Work *work) {
  return compiler_ties_complex_range(work->piece->unit->compiler) && work->listings[STRICT] &&
         calls_complex_routine(work->listings[STRICT]) &&
         !calls_complex_routine(work->listings[AS_BUILT]);
}

static void listings_free(gpointer data) {
  UnitListings *listings = data;
  facts_free((Facts *)listings->survey.facts);
  g_array_unref((GArray *)listings->survey.rewrites);
  g_hash_table_unref(listings->annotatable);
  g_array_unref(listings->fused_by_source);
  authors_free(listings->authors);
  g_free(listings);
}

static void make_listings(Work *work) {
  /* Without a permission of fast math, only contraction changes values. */
  BmoaMechanisms others =
      work->enabled & mechanisms_of_stage(BMOA_STAGE_PLUGIN) & ~BMOA_ONLY(BMOA_CONTRACTION);
  BmoaMechanisms folding = work->also & BMOA_ONLY(BMOA_CONSTANT_FOLDING);
  bool is_relaxed = others & ~BMOA_ONLY(BMOA_VECTORIZATION);
  FOR_EACH_MECHANISM (mechanism, (is_relaxed ? others : 0) | work->front_end | folding)
    work->wanted[mechanism] = true;
  work->wanted[AS_BUILT] = true;
  work->wanted[UNOPTIMIZED] = is_relaxed;
  work->wanted[STRICT] = is_relaxed || fuses_when_strict(work->piece);
  parallel_for(LISTING_COUNT, make_listing, work, NULL);
  work->wanted[AS_WRITTEN] =
      is_relaxed || work->front_end || folding || fuses(work->listings[AS_BUILT]);
  make_listing(AS_WRITTEN, work, NULL);
}

static void *load_listings(void *data, GError **error) {
  Work work = *(const Work *)data;
  if (!flags_in_effect(work.piece->store, work.piece->unit, &work.enabled, error))
    return NULL;
  make_listings(&work);
  work.enabled |= work.also;
  g_autoptr(GHashTable) indices = g_hash_table_new(NULL, NULL);
  work.indices = indices;
  work.facts = facts_new();
  work.rewrites = rewrites_new();
  work.result = g_new(UnitListings, 1);
  *work.result =
      (UnitListings){{work.facts, work.rewrites, .by_flag = work.enabled, .by_place = true},
                     g_hash_table_new(NULL, NULL),
                     g_array_new(FALSE, FALSE, sizeof(Place)),
                     authors_new(work.piece, work.listings[AS_WRITTEN])};
  if (!work.listings[AS_BUILT] || (work.wanted[STRICT] && !work.listings[STRICT]))
    return work.result;
  bool only_complex = hides_complex_range(&work);
  if (only_complex)
    work.enabled = BMOA_ONLY(BMOA_COMPLEX_RANGE);
  add_functions(&work, work.listings[AS_BUILT]);
  add_functions(&work, work.listings[STRICT]);
  add_functions(&work, work.listings[UNOPTIMIZED]);
  add_functions(&work, work.listings[BMOA_CONSTANT_FOLDING]);
  if (!only_complex)
    add_contractions(&work);
  FOR_EACH_MECHANISM (mechanism, work.enabled)
    add_differences(&work, mechanism);
  /* GCC's flag against it leaves plain arithmetic to the run too, which is no mechanism's work. */
  work.enabled &= work.rewrote | ~BMOA_ONLY(BMOA_CONSTANT_FOLDING);
  work.result->survey.by_flag = work.enabled;
  if (work.wanted[UNOPTIMIZED] || !unfuse_serves(work.piece->unit))
    add_annotatable(&work);
  for (unsigned i = AS_BUILT; i < LISTING_COUNT; i++)
    add_graftable(&work, work.listings[i]);
  return work.result;
}

const UnitListings *listings_survey(const Workpiece *piece, BmoaMechanisms front_end,
                                    BmoaMechanisms also, GError **error) {
  g_autofree char *key =
      g_strdup_printf("listings %s %u %u", workpiece_key(piece), front_end, also);
  return store_remember(piece->store, key, load_listings,
                        &(Work){piece, .front_end = front_end, .also = also}, listings_free, error);
}
