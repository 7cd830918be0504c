#include "switches/listings.h"

#include "support/parallel.h"
#include "switches/annotations.h"
#include "variants/machine.h"
#include "variants/unfuse.h"

/* The listings are those without each mechanism, and then these. The last has every function,
 * even one of which the optimizer leaves nothing. */
enum { AS_BUILT = BMOA_MECHANISM_COUNT, STRICT, UNOPTIMIZED, LISTING_COUNT };

static const char pass_name[] = "machine code";

typedef struct {
  const Workpiece *piece;
  BmoaMechanisms enabled;
  bool wanted[LISTING_COUNT];
  const Listing *listings[LISTING_COUNT];
  Facts *facts;
  GHashTable *indices; /* a symbol -> its function's index in the facts, plus 1 */
  GArray *rewrites;
  UnitListings *result;
} Work;

/* Overloads differ in their lines. The instances of a template are one function. */
const char *frame_symbol(const Workpiece *piece, const Frame *frame) {
  if (piece->unit->language != LANGUAGE_CXX || g_str_equal(frame->name, "main"))
    return frame->name;
  g_autofree char *file = g_path_get_basename(frame->start.file);
  g_autofree char *symbol = g_strdup_printf("%.*s@%s:%d", (int)strcspn(frame->name, "<"),
                                            frame->name, file, frame->start.line);
  return g_intern_string(symbol);
}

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

bool site_is_contracted(const UnitListings *listings, const Site *site) {
  if (!site->fused || !site_frame(site))
    return false;
  FOR_EACH (const Place, place, listings->fused_by_source)
    if (place_equal(*place, site_frame(site)->place))
      return false;
  return true;
}

/* Valid until the next call. */
static FunctionFacts *function_of(Work *work, const Frame *frame) {
  GArray *functions = work->facts->functions;
  const char *symbol = frame_symbol(work->piece, frame);
  if (!g_hash_table_contains(work->indices, symbol)) {
    /* Without template arguments, or the suffix of a body that OpenMP has outlined. */
    const char *ends = g_str_has_prefix(frame->name, "operator") || *frame->name == '.' ? "" : "<.";
    g_autofree char *name = g_strndup(frame->name, strcspn(frame->name, ends));
    FunctionFacts function = {symbol, g_intern_string(name), .place = frame->start,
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
                        const char *after) {
  Rewrite rewrite = {frame_symbol(work->piece, frame),
                     g_intern_static_string(pass_name),
                     frame->place,
                     BMOA_ONLY(mechanism),
                     g_intern_string(before),
                     g_intern_string(after),
                     .partners = NULL};
  FOR_EACH (Rewrite, known, work->rewrites) {
    if (known->symbol != rewrite.symbol || !place_equal(known->place, rewrite.place) ||
        known->before != rewrite.before || known->after != rewrite.after)
      continue;
    known->mechanisms |= rewrite.mechanisms;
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
    if (!site_is_contracted(work->result, site))
      continue;
    add_rewrite(work, site_frame(site), BMOA_CONTRACTION, "multiply, add", site->mnemonic);
    function_of(work, site_frame(site))->mechanisms |= switchable;
  }
  /* Another unit may fuse other lines of an inline function. */
  FOR_EACH (const FunctionFacts, function, work->facts->functions)
    FOR_EACH (LineFacts, line, function->lines)
      line->mechanisms = switchable;
}

/* The instructions of one source line. */
typedef struct {
  const Frame *frame;
  GPtrArray *mnemonics[2]; /* without the mechanism, and with it */
} LineCode;

static void line_code_free(gpointer data) {
  LineCode *code = data;
  g_ptr_array_unref(code->mnemonics[0]);
  g_ptr_array_unref(code->mnemonics[1]);
  g_free(code);
}

static int by_text(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Such as "2 vaddsd, vmulsd". */
static char *summary_of(GPtrArray *mnemonics) {
  g_ptr_array_sort(mnemonics, by_text);
  GString *text = g_string_new(mnemonics->len ? NULL : "no instruction");
  for (guint i = 0, first = 0; i < mnemonics->len; i++) {
    if (i + 1 < mnemonics->len && mnemonics->pdata[i + 1] == mnemonics->pdata[i])
      continue;
    g_string_append(text, first ? ", " : "");
    if (i > first)
      g_string_append_printf(text, "%u ", i + 1 - first);
    g_string_append(text, mnemonics->pdata[i]);
    first = i + 1;
  }
  return g_string_free(text, FALSE);
}

static void add_differences(Work *work, BmoaMechanism mechanism) {
  g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(line_code_free);
  g_autoptr(GHashTable) by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (int with = 0; with <= 1; with++) {
    FOR_EACH (const Site, site, work->listings[with ? AS_BUILT : mechanism]->sites) {
      const Frame *frame = site_frame(site);
      if (!frame || strstr(site->mnemonic, "mov"))
        continue;
      char *key = g_strdup_printf("%s %d", frame_symbol(work->piece, frame), frame->place.line);
      LineCode *code = g_hash_table_lookup(by_place, key);
      if (!code) {
        code = g_memdup2(&(LineCode){frame, {g_ptr_array_new(), g_ptr_array_new()}}, sizeof *code);
        g_ptr_array_add(lines, code);
      }
      g_hash_table_insert(by_place, key, code);
      g_ptr_array_add(code->mnemonics[with], (gpointer)site->mnemonic);
    }
  }
  for (guint i = 0; i < lines->len; i++) {
    const LineCode *code = lines->pdata[i];
    g_autofree char *before = summary_of(code->mnemonics[0]);
    g_autofree char *after = summary_of(code->mnemonics[1]);
    if (!g_str_equal(before, after))
      add_rewrite(work, code->frame, mechanism, before, after);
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
  if (index == UNOPTIMIZED)
    g_strv_builder_add(builder, "-O0");
  if (index >= STRICT)
    flags_add_strict(piece->unit->compiler, builder);
  else if (index != AS_BUILT)
    flags_add_off_only(piece->unit->compiler, BMOA_ONLY(index), work->enabled, builder);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  const Unit *unit =
      index < AS_BUILT || index == UNOPTIMIZED ? annotated_unit(piece, 0, NULL, NULL) : piece->unit;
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
  g_autoptr(GRegex) routine = g_regex_new("\\b__(mul|div)[sdxt]c3\\b", G_REGEX_RAW, 0, NULL);
  for (guint i = 0; i < listing->lines->len; i++)
    if (g_regex_match(routine, listing->lines->pdata[i], 0, NULL))
      return true;
  return false;
}

/* An old clang has no flag for complex-range, and drops it with any permission of fast math. Its
 * work must not pass for theirs. */
static bool hides_complex_range(const Work *work) {
  const Compiler *compiler = work->piece->unit->compiler;
  return compiler->family == COMPILER_CLANG &&
         compiler->major < mechanism_table[BMOA_COMPLEX_RANGE].clang_since &&
         work->listings[STRICT] && calls_complex_routine(work->listings[STRICT]) &&
         !calls_complex_routine(work->listings[AS_BUILT]);
}

static void listings_free(gpointer data) {
  UnitListings *listings = data;
  facts_free((Facts *)listings->survey.facts);
  g_array_unref((GArray *)listings->survey.rewrites);
  g_hash_table_unref(listings->annotatable);
  g_array_unref(listings->fused_by_source);
  g_free(listings);
}

static void *load_listings(void *piece, GError **error) {
  Work work = {.piece = piece};
  if (!flags_in_effect(work.piece->store, work.piece->unit, &work.enabled, error))
    return NULL;
  /* Without a permission of fast math, only contraction changes values. */
  BmoaMechanisms others =
      work.enabled & mechanisms_of_stage(BMOA_STAGE_PLUGIN) & ~BMOA_ONLY(BMOA_CONTRACTION);
  bool is_relaxed = others & ~BMOA_ONLY(BMOA_VECTORIZATION);
  FOR_EACH_MECHANISM (mechanism, is_relaxed ? others : 0)
    work.wanted[mechanism] = true;
  work.wanted[AS_BUILT] = true;
  work.wanted[UNOPTIMIZED] = is_relaxed;
  work.wanted[STRICT] = is_relaxed || fuses_when_strict(piece);
  parallel_for(LISTING_COUNT, make_listing, &work, NULL);

  g_autoptr(GHashTable) indices = g_hash_table_new(NULL, NULL);
  work.indices = indices;
  work.facts = facts_new();
  work.rewrites = rewrites_new();
  work.result = g_new(UnitListings, 1);
  *work.result =
      (UnitListings){{work.facts, work.rewrites, .by_flag = work.enabled, .by_place = true},
                     g_hash_table_new(NULL, NULL),
                     g_array_new(FALSE, FALSE, sizeof(Place))};
  if (!work.listings[AS_BUILT] || (work.wanted[STRICT] && !work.listings[STRICT]))
    return work.result;
  if (hides_complex_range(&work)) {
    work.result->survey.by_flag = 0;
    return work.result;
  }
  add_functions(&work, work.listings[AS_BUILT]);
  add_functions(&work, work.listings[STRICT]);
  add_functions(&work, work.listings[UNOPTIMIZED]);
  add_contractions(&work);
  FOR_EACH_MECHANISM (mechanism, others)
    if (work.listings[mechanism])
      add_differences(&work, mechanism);
  if (is_relaxed || !unfuse_serves(work.piece->unit))
    add_annotatable(&work);
  return work.result;
}

const UnitListings *listings_survey(const Workpiece *piece, GError **error) {
  g_autofree char *key = g_strconcat("listings ", workpiece_key(piece), NULL);
  return store_remember(piece->store, key, load_listings, (Workpiece *)piece, listings_free, error);
}
