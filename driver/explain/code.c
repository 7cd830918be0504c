#include "explain/code.h"

#include "variants/machine.h"

static bool add_functions(Store *store, const char *path, const char *digest, GPtrArray *functions,
                          GError **error) {
  const GArray *found = digest ? machine_functions(store, path, digest, error) : NULL;
  FOR_EACH (MachineFunction, function, found)
    g_ptr_array_add(functions, function);
  return found != NULL;
}

/* Of MachineFunction. With LTO, the machine code exists only in the products. */
static GPtrArray *functions_of(const Side *side, const bool *units, const Trial *trial,
                               GError **error) {
  Store *store = side->engine->store;
  g_autoptr(GPtrArray) functions = g_ptr_array_new();
  bool in_products = false;
  for (unsigned i = 0; i < side_unit_count(side); i++)
    in_products |= units[i] && object_is_for_lto(trial->objects->pdata[i]);
  for (unsigned i = 0; i < side_unit_count(side) && !in_products; i++) {
    const Object *object = trial->objects->pdata[i];
    if (units[i] && !add_functions(store, object->path, object->digest, functions, error))
      return NULL;
  }
  g_autoptr(GList) products =
      g_list_sort(g_hash_table_get_keys(trial->linked->replacements), (GCompareFunc)strcmp);
  for (const GList *at = in_products ? products : NULL; at; at = at->next) {
    const char *path = g_hash_table_lookup(trial->linked->replacements, at->data);
    if (!add_functions(store, path, store_file_digest(store, path, error), functions, error))
      return NULL;
  }
  return g_steal_pointer(&functions);
}

static bool count_marks(const Side *side, const bool *units, const CodeSample *sample,
                        guint32 *marks, GError **error) {
  g_autoptr(GPtrArray) functions = functions_of(side, units, sample->trial, error);
  MachineCounts sum = {0};
  for (guint i = 0; functions && i < functions->len; i++) {
    const MachineFunction *function = functions->pdata[i];
    bool counts = !sample->symbols;
    for (guint s = 0; !counts && s < sample->symbols->len; s++)
      counts = g_pattern_match_simple(sample->symbols->pdata[s], function->symbol);
    if (counts)
      machine_add(&sum, function);
  }
  memcpy(marks, sum.marks, sizeof sum.marks);
  return functions != NULL;
}

/* The front end rewrites a function by giving it another body. */
static unsigned count_rewrites(const Catalog *catalog, const Toggle *toggle) {
  unsigned count = 0;
  for (guint i = 0; i < catalog->functions->len; i++) {
    const Function *function = catalog->functions->pdata[i];
    if (toggle->function && toggle->function != function)
      continue;
    FOR_EACH (const Rewrite, rewrite, function->rewrites)
      count += !rewrite->remark && (rewrite->mechanisms & toggle->mechanisms);
    count += function->relaxed_facts && (toggle->mechanisms & catalog->front_end_off);
  }
  return count;
}

bool code_evidence_of(const Catalog *catalog, const Side *side, const Toggle *toggle,
                      const CodeSample *without, const CodeSample *with, CodeEvidence *code,
                      GError **error) {
  bool programs_differ = strcmp(without->trial->linked->digest, with->trial->linked->digest) != 0;
  *code = (CodeEvidence){.differs = programs_differ || with->symbols,
                         .rewrites = count_rewrites(catalog, toggle)};
  /* A macro may select any code, and a folded call leaves only a constant. */
  if (code->rewrites ||
      (toggle->mechanisms & (BMOA_ONLY(BMOA_SOURCE_MACRO) | BMOA_ONLY(BMOA_CONSTANT_FOLDING))))
    return true;
  g_autofree bool *units = g_new(bool, catalog->unit_count);
  for (unsigned i = 0; i < catalog->unit_count; i++)
    units[i] = catalog->units[i].suspect && scope_is_touched_by(catalog->units[i].scope, toggle);
  code->looked_at = (1U << MARK_KINDS) - 1;
  return count_marks(side, units, without, code->without, error) &&
         count_marks(side, units, with, code->with, error);
}

static json_t *counts_by_name(const Side *side, const bool *units, const Trial *trial,
                              GError **error) {
  g_autoptr(GPtrArray) functions = functions_of(side, units, trial, error);
  json_t *counts = functions ? json_object() : NULL;
  for (guint i = 0; functions && i < functions->len; i++) {
    const MachineFunction *function = functions->pdata[i];
    g_autofree char *name = g_strdup(function->symbol);
    for (unsigned number = 2; json_object_get(counts, name); number++) {
      g_free(name);
      name = g_strdup_printf("%s (%u)", function->symbol, number);
    }
    json_object_set_new(counts, name, machine_counts_to_json(function->counts));
  }
  return counts;
}

json_t *code_by_function(const Side *side, const bool *units, const Trial *base,
                         const Trial *changed, GError **error) {
  g_autoptr(json_t) before = counts_by_name(side, units, base, error);
  g_autoptr(json_t) after = before ? counts_by_name(side, units, changed, error) : NULL;
  json_t *both = after ? json_object() : NULL;
  const char *name = NULL;
  json_t *counts = NULL;
  json_object_foreach (after, name, counts)
    json_object_set_new(
        both, name,
        json_pack("{sO? sO}", "base", json_object_get(before, name), "changed", counts));
  return both;
}
