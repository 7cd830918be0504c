#include "switches/authors.h"

struct Authors {
  bool is_known;
  GHashTable *functions, *adding; /* of symbols */
  GHashTable *holding;            /* a symbol -> its Holding */
  GHashTable *adds;               /* of keys of places */
};

const char *frame_symbol(const Workpiece *piece, const Frame *frame) {
  if (piece->unit->language == LANGUAGE_C || g_str_equal(frame->name, "main"))
    return frame->name;
  g_autofree char *file = g_path_get_basename(frame->start.file);
  g_autofree char *symbol = g_strdup_printf("%.*s@%s:%d", (int)strcspn(frame->name, "<"),
                                            frame->name, file, frame->start.line);
  return g_intern_string(symbol);
}

static char *key_of(const Frame *frame) {
  return g_strdup_printf("%s:%d:%d", frame->place.file, frame->place.line, frame->column);
}

static bool adds(const Site *site) {
  return site->fused || strstr(site->mnemonic, "add") || strstr(site->mnemonic, "sub");
}

/* The labels of the bodies that compute, or that call one that does. */
static GHashTable *computing_bodies(const Listing *listing) {
  g_autoptr(GHashTable) callers =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  FOR_EACH (const Site, call, listing->calls) {
    if (!g_hash_table_contains(callers, call->mnemonic))
      g_hash_table_insert(callers, (gpointer)call->mnemonic, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(callers, call->mnemonic), (gpointer)call->body);
  }
  g_autoptr(GPtrArray) waiting = g_ptr_array_new();
  FOR_EACH (const Site, site, listing->sites)
    if (!site_only_moves(site))
      g_ptr_array_add(waiting, (gpointer)site->body);
  GHashTable *computing = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < waiting->len; i++)
    if (g_hash_table_add(computing, waiting->pdata[i]) &&
        g_hash_table_contains(callers, waiting->pdata[i]))
      g_ptr_array_extend(waiting, g_hash_table_lookup(callers, waiting->pdata[i]), NULL, NULL);
  return computing;
}

/* Notes the calls that lead to code which computes: `site` is one, or such code itself. */
static void add_calls(Authors *authors, const Workpiece *piece, const Site *site, Holding holding) {
  for (guint i = holding == HOLDS_ALWAYS_INLINED; i < site->frames->len; i++) {
    const Frame *frame = &g_array_index(site->frames, Frame, i);
    g_autofree char *key = key_of(frame);
    g_hash_table_insert(authors->holding, (gpointer)frame_symbol(piece, frame),
                        GUINT_TO_POINTER(holding));
    g_hash_table_remove(authors->adds, key);
  }
}

Authors *authors_new(const Workpiece *piece, const Listing *unoptimized) {
  Authors authors = {unoptimized != NULL, g_hash_table_new(NULL, NULL),
                     g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  if (!unoptimized)
    return g_memdup2(&authors, sizeof authors);
  FOR_EACH (const Site, body, unoptimized->bodies)
    if (site_holder(body))
      g_hash_table_add(authors.functions, (gpointer)frame_symbol(piece, site_holder(body)));
  FOR_EACH (const Site, site, unoptimized->sites) {
    if (!site_frame(site) || !adds(site))
      continue;
    g_hash_table_add(authors.adding, (gpointer)frame_symbol(piece, site_frame(site)));
    g_hash_table_add(authors.adds, key_of(site_frame(site)));
  }
  g_autoptr(GHashTable) computing = computing_bodies(unoptimized);
  FOR_EACH (const Site, call, unoptimized->calls)
    if (g_hash_table_contains(computing, call->mnemonic))
      add_calls(&authors, piece, call, HOLDS_IF_INLINED);
  FOR_EACH (const Site, site, unoptimized->sites)
    if (!site_only_moves(site))
      add_calls(&authors, piece, site, HOLDS_ALWAYS_INLINED);
  return g_memdup2(&authors, sizeof authors);
}

void authors_free(Authors *authors) {
  g_hash_table_unref(authors->functions);
  g_hash_table_unref(authors->adding);
  g_hash_table_unref(authors->holding);
  g_hash_table_unref(authors->adds);
  g_free(authors);
}

const Frame *authors_of_fused(const Authors *authors, const Workpiece *piece, const Site *site) {
  FOR_EACH (const Frame, frame, site->frames) {
    const char *symbol = frame_symbol(piece, frame);
    if (!g_hash_table_contains(authors->functions, symbol) ||
        g_hash_table_contains(authors->adding, symbol) ||
        g_hash_table_contains(authors->holding, symbol))
      return frame;
  }
  return site_holder(site);
}

bool authors_vouch_for_add(const Authors *authors, const Frame *frame) {
  g_autofree char *key = key_of(frame);
  return g_hash_table_contains(authors->adds, key);
}

Holding authors_holding(const Authors *authors, const char *symbol) {
  return authors->is_known
             ? (Holding)GPOINTER_TO_UINT(g_hash_table_lookup(authors->holding, symbol))
             : HOLDS_ALWAYS_INLINED;
}
