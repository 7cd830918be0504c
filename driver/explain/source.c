#include "explain/source.h"

#include "support/files.h"

enum { MAX_SOURCE_LINES = 2000, MAX_LINE_BYTES = 400 };

bool source_path_is_of_library(const Contrast *contrast, const char *file, const char *source) {
  g_autofree char *beside = g_path_get_dirname(source);
  g_autofree char *above = g_path_get_dirname(beside);
  return contrast_short_path(contrast, file) == file && !path_is_near(file, beside) &&
         !path_is_near(file, above);
}

bool source_is_of_library(const Contrast *contrast, const Function *function) {
  return source_path_is_of_library(contrast, function->facts->place.file,
                                   contrast_source(contrast, function->unit));
}

static void widen(const FunctionFacts *facts, const char *file, int *first, int *last) {
  if (facts && facts->place.file == file)
    *first = MIN(*first, facts->place.line);
  FOR_EACH (const LineFacts, line, facts ? facts->lines : NULL) {
    if (line->place.file != file)
      continue;
    *first = MIN(*first, line->place.line);
    *last = MAX(*last, line->place.line + (line->place.line < G_MAXINT));
  }
}

json_t *source_lines(const char *file, int first, int last) {
  json_t *source = json_array();
  g_autofree char *text = NULL;
  if (!g_file_get_contents(file, &text, NULL, NULL))
    return source;
  const char *line = text;
  for (int number = 1; *line && number <= last && json_array_size(source) < MAX_SOURCE_LINES;
       number++) {
    size_t length = strcspn(line, "\n");
    if (number >= first) {
      g_autofree char *shown = g_strchomp(g_strndup(line, MIN(length, MAX_LINE_BYTES)));
      json_array_append_new(source, json_pack("{si so}", "line", number, "text", json_text(shown)));
    }
    line += length + (line[length] != '\0');
  }
  return source;
}

json_t *source_text(const Function *function, const char *file) {
  int first = G_MAXINT;
  int last = 0;
  widen(function->facts, file, &first, &last);
  widen(function->relaxed_facts, file, &first, &last);
  return source_lines(file, first, last);
}

/* The symbols of the library's functions from which `function` can be reached. */
static GHashTable *reaching(const Contrast *contrast, const Catalog *catalog,
                            const Function *function) {
  GHashTable *symbols = g_hash_table_new(NULL, NULL);
  g_hash_table_add(symbols, (gpointer)function->facts->symbol);
  for (guint known = 0; known != g_hash_table_size(symbols);) {
    known = g_hash_table_size(symbols);
    for (guint i = catalog->functions->len; i-- > 0;) {
      const Function *caller = catalog->functions->pdata[i];
      FOR_EACH (const CallFacts, call, caller->facts->calls)
        if (g_hash_table_contains(symbols, call->symbol) &&
            !g_hash_table_contains(symbols, caller->facts->symbol) &&
            source_is_of_library(contrast, caller))
          g_hash_table_add(symbols, (gpointer)caller->facts->symbol);
    }
  }
  return symbols;
}

json_t *source_instantiations(const Contrast *contrast, const Catalog *catalog,
                              const Function *function) {
  json_t *sites = json_array();
  if (!source_is_of_library(contrast, function))
    return sites;
  g_autoptr(GHashTable) symbols = reaching(contrast, catalog, function);
  for (guint i = 0; i < catalog->functions->len; i++) {
    const FunctionFacts *caller = ((const Function *)catalog->functions->pdata[i])->facts;
    FOR_EACH (const CallFacts, call, caller->calls)
      if (g_hash_table_contains(symbols, call->symbol) &&
          !g_hash_table_contains(symbols, caller->symbol))
        json_array_append_new(sites, json_pack("{ss ss si}", "function", caller->name, "file",
                                               contrast_short_path(contrast, call->place.file),
                                               "line", call->place.line));
  }
  return sites;
}
