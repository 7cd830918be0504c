#include "switches/catalog.h"

static void function_free(gpointer data) {
  Function *function = data;
  g_array_unref(function->rewrites);
  g_ptr_array_unref(function->callees);
  g_free(function);
}

Catalog *catalog_new(unsigned unit_count) {
  Catalog catalog = {.unit_count = unit_count,
                     .units = g_new0(CatalogUnit, unit_count),
                     .functions = g_ptr_array_new_with_free_func(function_free),
                     .holders = g_ptr_array_new_with_free_func(g_free),
                     .meanings = g_hash_table_new(g_str_hash, g_str_equal),
                     .by_place = g_hash_table_new(NULL, NULL),
                     .by_key = g_hash_table_new(NULL, NULL)};
  for (unsigned i = 0; i < unit_count; i++)
    catalog.units[i].scope = scope_new();
  return g_memdup2(&catalog, sizeof catalog);
}

void catalog_free(Catalog *catalog) {
  for (unsigned i = 0; i < catalog->unit_count; i++)
    g_hash_table_unref(catalog->units[i].scope);
  g_free(catalog->units);
  g_ptr_array_unref(catalog->functions);
  g_ptr_array_unref(catalog->holders);
  g_hash_table_unref(catalog->meanings);
  g_hash_table_unref(catalog->by_key);
  g_hash_table_unref(catalog->by_place);
  g_free(catalog);
}

const Function *catalog_with_inlined(Catalog *catalog, const Function *function) {
  Function *holder = g_memdup2(function, sizeof *function);
  holder->with_inlined = true;
  g_ptr_array_add(catalog->holders, holder);
  return holder;
}

static const char *key_of(const FunctionFacts *function) {
  g_autofree char *key = g_strconcat(function->symbol, "@", function->place.file, NULL);
  return g_intern_string(key);
}

static const char several[] = "";

static void learn(Catalog *catalog, const char *word, const char *meaning) {
  const char *known = g_hash_table_lookup(catalog->meanings, word);
  g_hash_table_insert(catalog->meanings, (gpointer)word,
                      (gpointer)(known && known != meaning ? several : meaning));
}

static void learn_file(Catalog *catalog, const char *file) {
  if (strrchr(file, '/'))
    learn(catalog, strrchr(file, '/'), file);
}

bool catalog_is_unique(const Catalog *catalog, const char *word) {
  return g_hash_table_lookup(catalog->meanings, word) != several;
}

void catalog_add_names(Catalog *catalog, unsigned unit, const Facts *facts) {
  FOR_EACH (const FunctionFacts, function, facts ? facts->functions : NULL) {
    const char *key = key_of(function);
    learn(catalog, function->name, key);
    learn(catalog, function->symbol, key);
    learn_file(catalog, function->place.file);
    scope_add(catalog->units[unit].scope, function);
  }
}

static Function *add_function(Catalog *catalog, unsigned unit, const FunctionFacts *facts,
                              bool by_place) {
  g_autofree char *text = g_strdup_printf("%s:%d", facts->place.file, facts->place.line);
  gpointer place = (gpointer)g_intern_string(text);
  Function *function = g_hash_table_lookup(catalog->by_key, key_of(facts));
  if (!function && by_place)
    function = g_hash_table_lookup(catalog->by_place, place);
  if (!function) {
    function = g_new(Function, 1);
    *function = (Function){.facts = facts,
                           .unit = unit,
                           .rewrites = g_array_new(FALSE, FALSE, sizeof(Rewrite)),
                           .callees = g_ptr_array_new()};
    g_hash_table_insert(catalog->by_key, (gpointer)key_of(facts), function);
    g_ptr_array_add(catalog->functions, function);
    if (!by_place)
      g_hash_table_insert(catalog->by_place, place, function);
  }
  BmoaMechanisms present = facts->mechanisms & (~BMOA_KEPT_BY_STRICT | catalog->also);
  function->present |= present;
  function->graftable |= facts->graftable;
  function->holds = MAX(function->holds, facts->holds);
  catalog->units[unit].present |= present;
  return function;
}

static int callers_rank(const FunctionFacts *function) {
  if (strcmp(function->symbol, "main") == 0)
    return 0;
  return function->calls->len ? 1 : 2;
}

/* Every unit that compiles an inline function rewrites it again. */
static void add_rewrite(Function *function, const Rewrite *rewrite, bool of_baseline) {
  FOR_EACH (Rewrite, known, function->rewrites) {
    if (place_equal(known->place, rewrite->place) && known->pass == rewrite->pass &&
        known->before == rewrite->before && known->after == rewrite->after &&
        known->remark == rewrite->remark) {
      known->may_be_inlined |= rewrite->may_be_inlined;
      known->of_baseline |= of_baseline;
      known->of_candidate |= !of_baseline;
      return;
    }
  }
  Rewrite added = *rewrite;
  added.of_baseline = of_baseline;
  added.of_candidate = !of_baseline;
  g_array_append_val(function->rewrites, added);
  function->rewrote |= rewrite->remark ? 0 : rewrite->mechanisms;
}

static void add_callees(Function *function, const FunctionFacts *facts, GHashTable *by_symbol) {
  const char *last = NULL; /* the calls of one callee stand together */
  FOR_EACH (const CallFacts, call, function->callees->len ? NULL : facts->calls) {
    Function *callee = g_hash_table_lookup(by_symbol, call->symbol);
    if (callee && call->symbol != last)
      g_ptr_array_add(function->callees, callee);
    last = call->symbol;
  }
}

static void note_partners(Function *function, const Rewrite *rewrite, GHashTable *by_symbol) {
  for (guint i = 0; i < rewrite->partners->len; i++) {
    Function *partner = g_hash_table_lookup(by_symbol, rewrite->partners->pdata[i]);
    if (!partner)
      continue;
    function->acts_inlined |=
        !g_ptr_array_find(function->callees, partner, NULL) && !partner->facts->helper;
    partner->acts_inlined |=
        !g_ptr_array_find(partner->callees, function, NULL) && !function->facts->helper;
  }
}

/* Returns the unit's functions by their symbols. */
static GHashTable *add_survey(Catalog *catalog, unsigned unit, const Survey *survey) {
  GHashTable *by_symbol = g_hash_table_new(NULL, NULL);
  const GArray *functions = survey->facts ? survey->facts->functions : NULL;
  catalog_add_names(catalog, unit, survey->facts);
  for (int rank = 0; rank <= 2; rank++)
    FOR_EACH (const FunctionFacts, facts, functions)
      if (callers_rank(facts) == rank)
        g_hash_table_insert(by_symbol, (gpointer)facts->symbol,
                            add_function(catalog, unit, facts, survey->by_place));
  FOR_EACH (const FunctionFacts, facts, functions)
    add_callees(g_hash_table_lookup(by_symbol, facts->symbol), facts, by_symbol);
  FOR_EACH (const Rewrite, rewrite, survey->rewrites) {
    Function *function = g_hash_table_lookup(by_symbol, rewrite->symbol);
    catalog->rewrote |= rewrite->remark ? 0 : rewrite->mechanisms;
    if (!function)
      continue;
    add_rewrite(function, rewrite, survey->of_baseline);
    note_partners(function, rewrite, by_symbol);
  }
  return by_symbol;
}

/* `functions` are those of the reduced unit. */
static void note_other_bodies(GHashTable *functions, const Facts *relaxed) {
  g_autoptr(GHashTable) bodies = g_hash_table_new(NULL, NULL);
  FOR_EACH (const FunctionFacts, facts, relaxed ? relaxed->functions : NULL)
    g_hash_table_insert(bodies, (gpointer)facts->symbol, (gpointer)facts);
  GHashTableIter each;
  g_hash_table_iter_init(&each, functions);
  for (gpointer symbol = NULL, value = NULL; g_hash_table_iter_next(&each, &symbol, &value);) {
    Function *function = value;
    const FunctionFacts *other = g_hash_table_lookup(bodies, symbol);
    if (other && other->digest != function->facts->digest)
      function->relaxed_facts = other;
  }
}

void catalog_add_suspect(Catalog *catalog, unsigned unit, const Survey *relaxed,
                         const Survey *reduced) {
  g_autoptr(GHashTable) functions = add_survey(catalog, unit, reduced ? reduced : relaxed);
  if (reduced) {
    note_other_bodies(functions, relaxed->facts);
    g_hash_table_unref(add_survey(catalog, unit, relaxed));
  }
  catalog->units[unit].suspect = true;
  catalog->units[unit].present |= relaxed->by_flag;
  catalog->present |= catalog->units[unit].present;
  catalog->instructions += relaxed->facts ? relaxed->facts->instructions : 0;
}
