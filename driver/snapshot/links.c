#include "snapshot/links.h"

#include "execute/join.h"
#include "snapshot/definers.h"

/* No label has it. */
#define BETWEEN_FILES " | "

/* The functions of one file, which are linked together. */
typedef struct {
  Definers *definers;
  GPtrArray *fresh;
  GPtrArray *hints;     /* the files that their snapshots name */
  GHashTable *unlinked; /* the symbols that no file defined then */
  GHashTable *found;    /* a symbol -> its Definer, or NULL */
  GArray *links;
} Linking;

static void linking_free(gpointer data) {
  Linking *linking = data;
  g_ptr_array_unref(linking->fresh);
  g_ptr_array_unref(linking->hints);
  g_hash_table_unref(linking->unlinked);
  g_hash_table_unref(linking->found);
  g_array_unref(linking->links);
  g_free(linking);
}

static Linking *add_function(GHashTable *files, Definers *definers, const Snapshot *fresh) {
  Linking *linking = g_hash_table_lookup(files, fresh->assembly);
  if (!linking) {
    linking = g_memdup2(&(Linking){definers, g_ptr_array_new(),
                                   g_ptr_array_new_null_terminated(1, NULL, TRUE),
                                   g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                                   g_array_new(FALSE, FALSE, sizeof(Link))},
                        sizeof *linking);
    g_hash_table_insert(files, (Object *)fresh->assembly, linking);
  }
  if (!fresh->links) {
    g_ptr_array_add(linking->fresh, (Snapshot *)fresh);
    ((Snapshot *)fresh)->links = g_array_ref(linking->links);
  }
  return linking;
}

static GStrv split_note(const Snapshot *snapshot, Note note, const char *between) {
  return g_strsplit(snapshot->notes[note] ? snapshot->notes[note] : "", between, 0);
}

/* An update looks again for what was missing. */
static void add_hints(Linking *linking, const Snapshot *stored, bool updates) {
  g_auto(GStrv) files = split_note(stored, NOTE_LINKED_FILES, BETWEEN_FILES);
  g_auto(GStrv) symbols = split_note(stored, NOTE_UNLINKED, " ");
  for (char **file = files; *file; file++)
    if (!g_ptr_array_find(linking->hints, g_intern_string(*file), NULL))
      g_ptr_array_add(linking->hints, (char *)g_intern_string(*file));
  for (char **symbol = symbols; !updates && *symbol; symbol++)
    g_hash_table_add(linking->unlinked, (char *)g_intern_string(*symbol));
}

static bool find_definer(Linking *linking, const Unit *caller, const char *symbol,
                         const Definer **definer, GError **error) {
  if (g_hash_table_lookup_extended(linking->found, symbol, NULL, (gpointer *)definer))
    return true;
  Wanted wanted = {symbol, caller, (const char *const *)linking->hints->pdata,
                   !g_hash_table_contains(linking->unlinked, symbol) && !is_of_runtime(symbol)};
  if (!definers_find(linking->definers, wanted, definer, error))
    return false;
  g_hash_table_insert(linking->found, (char *)symbol, (Definer *)*definer);
  if (!*definer && wanted.tries_all)
    g_hash_table_add(linking->unlinked, (char *)symbol);
  if (*definer)
    g_array_append_vals(linking->links,
                        &(Link){symbol, (*definer)->entry->unit, (*definer)->assembly}, 1);
  return true;
}

static void add_symbols(GPtrArray *symbols, GHashTable *seen, const json_t *names) {
  for (size_t i = 0; i < json_array_size(names); i++) {
    const char *symbol = g_intern_string(json_string_value(json_array_get(names, i)));
    if (symbol && g_hash_table_add(seen, (char *)symbol))
      g_ptr_array_add(symbols, (char *)symbol);
  }
}

/* Sorted; NULL for none. */
static char *list_of(GHashTable *set, const char *between) {
  g_autoptr(GList) words = g_list_sort(g_hash_table_get_keys(set), (GCompareFunc)strcmp);
  GString *text = g_string_new(NULL);
  for (const GList *word = words; word; word = word->next)
    g_string_append_printf(text, "%s%s", word->prev ? between : "", (char *)word->data);
  return g_string_free(text, !words);
}

static bool link_function(Linking *linking, Snapshot *fresh, GError **error) {
  g_autoptr(GPtrArray) symbols = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) unlinked = g_hash_table_new(NULL, NULL);
  guint64 digest = 0;
  add_symbols(symbols, seen, fresh->imports);
  for (guint i = 0; i < symbols->len; i++) {
    const Definer *definer = NULL;
    if (!find_definer(linking, fresh->unit, symbols->pdata[i], &definer, error))
      return false;
    if (!definer && g_hash_table_contains(linking->unlinked, symbols->pdata[i]))
      g_hash_table_add(unlinked, symbols->pdata[i]);
    if (!definer)
      continue;
    const json_t *export = json_object_get(definer->exports, symbols->pdata[i]);
    const char *code = json_get_text(export, "code");
    digest = hash_bytes(digest, code, code ? strlen(code) : 0);
    g_hash_table_add(files, definer->entry->label);
    add_symbols(symbols, seen, json_object_get(export, "imports"));
  }
  fresh->notes[NOTE_LINKED_FILES] = list_of(files, BETWEEN_FILES);
  fresh->notes[NOTE_UNLINKED] = list_of(unlinked, " ");
  if (g_hash_table_size(files))
    fresh->notes[NOTE_LINKED_CODE] = g_strdup_printf("%016" G_GINT64_MODIFIER "x", digest);
  return true;
}

bool links_find(const Gate *gate, bool updates, GError **error) {
  g_autoptr(Definers) definers = definers_new(gate->results->store, gate->sources, gate->fresh);
  g_autoptr(GHashTable) files = g_hash_table_new_full(NULL, NULL, NULL, linking_free);
  FOR_EACH (const Pair, pair, gate->pairs) {
    Linking *linking =
        pair_is_run(pair, updates) ? add_function(files, definers, pair->fresh) : NULL;
    if (linking && pair->stored)
      add_hints(linking, pair->stored, updates);
  }
  FOR_EACH (const Twins, twins, gate->twins) {
    add_function(files, definers, twins->scalar);
    add_function(files, definers, twins->simd);
  }
  g_autoptr(GList) linkings = g_hash_table_get_values(files);
  for (const GList *item = linkings; item; item = item->next) {
    Linking *linking = item->data;
    for (guint i = 0; i < linking->fresh->len; i++)
      if (!link_function(linking, linking->fresh->pdata[i], error))
        return false;
  }
  return true;
}
