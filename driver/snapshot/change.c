#include "snapshot/change.h"

#include "snapshot/drift.h"
#include "snapshot/notes.h"
#include "snapshot/take.h"

enum { SHOWN_STATEMENTS = 2, QUOTED_LINES = 2, WIDTH = 90, CONTEXT = 30 };

/* The statements of `lines` that `others` has fewer of. Borrowed. */
static GPtrArray *only_in(const GPtrArray *lines, const GPtrArray *others,
                          char *(*blur)(const char *)) {
  g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < others->len; i++) {
    char *key = blur(others->pdata[i]);
    g_hash_table_insert(counts, key,
                        GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(counts, key)) + 1));
  }
  GPtrArray *own = g_ptr_array_new();
  for (guint i = 0; i < lines->len; i++) {
    char *key = blur(lines->pdata[i]);
    int left = GPOINTER_TO_INT(g_hash_table_lookup(counts, key));
    g_hash_table_insert(counts, key, GINT_TO_POINTER(left - 1));
    if (left <= 0)
      g_ptr_array_add(own, lines->pdata[i]);
  }
  return own;
}

/* A changed statement also moves the ranks of loads and integers. */
static char *without_ranks(const char *text) {
  GString *plain = g_string_new(NULL);
  for (const char *at = text; *at; at++) {
    g_string_append_c(plain, *at);
    bool starts_word = at == text || !(g_ascii_isalnum(at[-1]) || at[-1] == '_');
    if (*at == '[' || *at == '\'' || (starts_word && strchr("trnm", *at)))
      at += strspn(at + 1, G_CSET_DIGITS);
  }
  return g_string_free(plain, FALSE);
}

static size_t first_difference(const char *text, const char *other) {
  size_t at = 0;
  size_t other_at = 0;
  for (; text[at] && text[at] == other[other_at]; at++, other_at++) {
    if (strchr("tr[", text[at])) {
      at += strspn(text + at + 1, G_CSET_DIGITS);
      other_at += strspn(other + other_at + 1, G_CSET_DIGITS);
    }
  }
  return at;
}

static void add_side(json_t *change, char sign, const GPtrArray *own, const GPtrArray *others) {
  for (guint i = 0; i < own->len && i < SHOWN_STATEMENTS; i++) {
    const char *text = own->pdata[i];
    size_t at =
        i < others->len && strlen(text) > WIDTH ? first_difference(text, others->pdata[i]) : 0;
    size_t start = at > WIDTH - CONTEXT ? at - CONTEXT : 0;
    g_autofree char *line =
        g_strdup_printf("%c %s%.*s%s", sign, start ? "..." : "", WIDTH, text + start,
                        strlen(text + start) > WIDTH ? "..." : "");
    json_array_append_new(change, json_text(line));
  }
}

json_t *change_in_dataflow(const Snapshot *stored, const Snapshot *fresh) {
  static char *(*const blurs[])(const char *) = {without_ranks, without_numbering, g_strdup};
  json_t *change = json_array();
  bool are_known = snapshot_has_dataflow(stored) && snapshot_has_dataflow(fresh);
  for (size_t i = 0; are_known && i < G_N_ELEMENTS(blurs) && !json_array_size(change); i++) {
    g_autoptr(GPtrArray) lost = only_in(stored->dataflow, fresh->dataflow, blurs[i]);
    g_autoptr(GPtrArray) gained = only_in(fresh->dataflow, stored->dataflow, blurs[i]);
    add_side(change, '-', lost, gained);
    add_side(change, '+', gained, lost);
  }
  return change;
}

static Place place_of(const json_t *site) {
  return (Place){json_get_text(site, "file"), json_get_int(site, "line")};
}

json_t *change_lines(Store *store, const Snapshot *stored, const Snapshot *fresh, GError **error) {
  g_autoptr(json_t) by_dataflow = drift_lines(stored, fresh);
  if (!stored->notes[NOTE_LINES] || snapshots_share(stored, fresh, NOTE_LINES) ||
      snapshots_share(stored, fresh, NOTE_SOURCE_CODE))
    return g_steal_pointer(&by_dataflow);
  const Routine *routine = snapshot_routine(store, fresh, false, error);
  if (!routine)
    return NULL;
  g_autoptr(GArray) known = numbers_parse(stored->notes[NOTE_LINES], sizeof(guint32));
  g_autoptr(json_t) sites = json_array();
  hashes_sort(known);
  for (size_t i = 0; !snapshots_share_dataflow(stored, fresh) && i < json_array_size(by_dataflow);
       i++)
    if (!hashes_contain(known, source_line_digest(store, place_of(json_array_get(by_dataflow, i)))))
      json_array_append(sites, json_array_get(by_dataflow, i));
  FOR_EACH (const Place, place, json_array_size(sites) ? NULL : routine->places)
    if (!hashes_contain(known, source_line_digest(store, *place)))
      json_array_append_new(
          sites, json_pack("{so si}", "file", json_text(place->file), "line", place->line));
  return json_array_size(sites) ? distinct_sites(sites) : g_steal_pointer(&by_dataflow);
}

json_t *change_quotes(Store *store, const json_t *lines) {
  json_t *quotes = json_array();
  for (size_t i = 0; i < json_array_size(lines) && i < QUOTED_LINES; i++) {
    const char *text = source_line(store, place_of(json_array_get(lines, i)));
    json_array_append_new(quotes, json_text(text ? text : ""));
  }
  return quotes;
}
