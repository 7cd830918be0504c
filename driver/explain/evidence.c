#include "explain/evidence.h"

#include "explain/catalog.h"
#include "explain/plan.h"
#include "variants/machine.h"

enum { MAX_SOURCE_LINES = 2000, MAX_LINE_BYTES = 400 };

static void *count_machine_code(void *path, GError **error) {
  return machine_counts(path, error);
}

static bool add_counts(Store *store, const char *path, const char *digest, json_t *counts,
                       GError **error) {
  g_autofree char *key = g_strconcat("machine ", digest, NULL);
  json_t *found = store_remember(store, key, count_machine_code, (char *)path, json_release, error);
  json_object_update(counts, found);
  return found != NULL;
}

/* With LTO, the machine code exists only in the products. */
static json_t *counts_of(const Analysis *analysis, const Trial *trial, GError **error) {
  Store *store = analysis->engine->store;
  g_autoptr(json_t) counts = json_object();
  bool in_products = false;
  for (unsigned i = 0; i < analysis->subject_count; i++) {
    const Object *object = trial->objects->pdata[i];
    if (!analysis->subjects[i].suspect)
      continue;
    in_products |= object_is_for_lto(object);
    if (!in_products && !add_counts(store, object->path, object->digest, counts, error))
      return NULL;
  }
  GHashTableIter products;
  g_hash_table_iter_init(&products, trial->linked->replacements);
  for (gpointer path = NULL; in_products && g_hash_table_iter_next(&products, NULL, &path);)
    if (!add_counts(store, path, path, counts, error))
      return NULL;
  return g_steal_pointer(&counts);
}

bool add_machine_evidence(const Analysis *analysis, json_t *record, const Trial *base,
                          const Trial *changed, GError **error) {
  g_autoptr(json_t) before = counts_of(analysis, base, error);
  g_autoptr(json_t) after = before ? counts_of(analysis, changed, error) : NULL;
  if (!after)
    return false;
  /* The whole program's record lists every function; a pair's, those that it changed. */
  json_t *counts = json_object();
  const char *symbol = NULL;
  json_t *count = NULL;
  json_object_foreach (after, symbol, count) {
    json_t *other = json_object_get(before, symbol);
    if (record == analysis->program_record || !json_equal(other, count))
      json_object_set_new(counts, symbol, json_pack("{sO? sO}", "base", other, "changed", count));
  }
  record_set_evidence(record, "machine_code", counts);
  return true;
}

json_t *rewrites_of(const Analysis *analysis, const Function *function, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (guint i = 0; i < analysis->culprit_plan->len; i++) {
    const Function *culprit = plan_at(analysis->culprit_plan, i)->function;
    if (culprit && culprit->subject == function->subject)
      g_strv_builder_add(builder, culprit->symbol);
  }
  g_auto(GStrv) symbols = g_strv_builder_end(builder);
  const json_t *trail = edit_trail(&function->subject->pieces[SIDE_CANDIDATE], symbols, error);
  if (!trail)
    return NULL;
  json_t *rewrites = json_array();
  for (size_t i = 0; i < json_array_size(trail); i++)
    if (g_strcmp0(json_get_text(json_array_get(trail, i), "symbol"), function->symbol) == 0)
      json_array_append(rewrites, json_array_get(trail, i));
  return rewrites;
}

static int last_line_in(const json_t *facts, const char *file) {
  const json_t *lines = json_object_get(facts, "lines");
  int last = 0;
  for (size_t i = 0; i < json_array_size(lines); i++) {
    const json_t *line = json_array_get(lines, i);
    if (strcmp(json_get_text(line, "file"), file) == 0)
      last = MAX(last, json_get_int(line, "line"));
  }
  return last;
}

json_t *source_of(const Function *function) {
  json_t *source = json_array();
  g_autofree char *text = NULL;
  if (!g_file_get_contents(function->file, &text, NULL, NULL))
    return source;
  int last = 1 + MAX(last_line_in(function->facts, function->file),
                     last_line_in(function->donor_facts, function->file));
  const char *line = text;
  for (int number = 1; *line && number <= last && json_array_size(source) < MAX_SOURCE_LINES;
       number++) {
    size_t length = strcspn(line, "\n");
    if (number >= function->line) {
      g_autofree char *shown = g_strchomp(g_strndup(line, MIN(length, MAX_LINE_BYTES)));
      json_array_append_new(source, json_pack("{si so}", "line", number, "text", json_text(shown)));
    }
    line += length + (line[length] != '\0');
  }
  return source;
}

json_t *instantiations_of(const Analysis *analysis, const Function *function) {
  json_t *sites = json_array();
  if (!function_is_from_library(analysis, function))
    return sites;
  const GPtrArray *functions = catalog_functions(analysis->catalog);
  g_autoptr(GHashTable) reaching = g_hash_table_new(g_str_hash, g_str_equal);
  g_hash_table_add(reaching, (gpointer)function->symbol);
  for (guint known = 0; known != g_hash_table_size(reaching);) {
    known = g_hash_table_size(reaching);
    json_array_clear(sites);
    for (guint f = 0; f < functions->len; f++) {
      const Function *caller = functions->pdata[f];
      const json_t *calls = json_object_get(caller->facts, "calls");
      for (size_t c = 0; c < json_array_size(calls); c++) {
        const json_t *call = json_array_get(calls, c);
        if (!g_hash_table_contains(reaching, json_get_text(call, "symbol")))
          continue;
        if (function_is_from_library(analysis, caller))
          g_hash_table_add(reaching, (gpointer)caller->symbol);
        else
          json_array_append_new(
              sites, json_pack("{ss ss si}", "function", caller->name, "file",
                               analysis_short_path(analysis, json_get_text(call, "file")), "line",
                               json_get_int(call, "line")));
      }
    }
  }
  return sites;
}
