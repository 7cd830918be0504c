#include "execute/layout.h"

#include "execute/isa.h"

static void append_binding(GString *script, const GPtrArray *pieces, GHashTable *definers,
                           const Instrumented *piece, guint import) {
  const char *symbol = piece->import_symbols->pdata[import];
  guint number = definers ? GPOINTER_TO_UINT(g_hash_table_lookup(definers, symbol)) : 0;
  const Instrumented *definer = number ? pieces->pdata[number - 1] : NULL;
  g_string_append_printf(script, IMPORT_SYMBOL " = ", piece->prefix, import);
  if (definer)
    g_string_append_printf(script, BLOCK_SYMBOL ";\n", definer->prefix,
                           GPOINTER_TO_UINT(g_hash_table_lookup(definer->exports, symbol)) - 1);
  else
    g_string_append_printf(script, STUB_SYMBOL ";\n", piece->prefix, import);
}

char *layout_script(const GPtrArray *pieces, GHashTable *definers) {
  GString *script = g_string_new(NULL);
  guint flags = 0;
  guint imports = 0;
  for (guint i = 0; i < pieces->len; i++) {
    const Instrumented *piece = pieces->pdata[i];
    const char *const names[] = {FIRST_FLAG, FIRST_COMPARED, FIRST_IMPORT, FIRST_SLOT};
    const size_t values[] = {flags, flags * sizeof(guint64), imports, imports * sizeof(guint64)};
    for (size_t j = 0; j < G_N_ELEMENTS(names); j++)
      g_string_append_printf(script, "%s.%s = %zu;\n", piece->prefix, names[j], values[j]);
    for (guint import = 0; import < piece->imports->len; import++)
      append_binding(script, pieces, definers, piece, import);
    flags += piece->flags->len;
    imports += piece->imports->len;
  }
  g_string_append_printf(script, "ASSERT(%u <= %d, \"too many flags\");\n", flags, CALL_MOST_FLAGS);
  return g_string_free(script, FALSE);
}

static void add_tables(Layout *layout, const Instrumented *piece, GHashTable *addresses) {
  g_autofree char *start = g_strdup_printf(TABLES_SYMBOL, piece->prefix);
  for (guint i = 0; i < piece->tables->len; i++) {
    CallTable table = g_array_index(piece->tables, CallTable, i);
    g_autofree char *contents = g_strdup_printf(CONTENTS_SYMBOL, piece->prefix, i);
    table.address += GPOINTER_TO_SIZE(g_hash_table_lookup(addresses, start));
    table.contents =
        table.contents ? GPOINTER_TO_SIZE(g_hash_table_lookup(addresses, contents)) : 0;
    table.import += table.import ? layout->imports->len : 0;
    g_array_append_val(layout->tables, table);
  }
}

Layout layout_of(const GPtrArray *pieces, GHashTable *addresses) {
  Layout layout = {g_array_new(FALSE, FALSE, sizeof(Flag)),
                   g_array_new(FALSE, FALSE, sizeof(CallTable)),
                   g_array_new(FALSE, FALSE, sizeof(CallImport))};
  for (guint i = 0; i < pieces->len; i++) {
    const Instrumented *piece = pieces->pdata[i];
    guint64 first_slot = layout.imports->len * sizeof(guint64);
    g_array_append_vals(layout.flags, piece->flags->data, piece->flags->len);
    add_tables(&layout, piece, addresses);
    FOR_EACH (const CallImport, own, piece->imports) {
      CallImport import = *own;
      import.slot += import.slot ? first_slot : 0;
      g_array_append_val(layout.imports, import);
    }
  }
  return layout;
}

void layout_clear(Layout *layout) {
  g_array_unref(layout->flags);
  g_array_unref(layout->tables);
  g_array_unref(layout->imports);
}
