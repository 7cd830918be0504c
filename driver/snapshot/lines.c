/* Snapshots hold no line numbers, so that moving code is no drift. The lines of a drift are those
 * of the fresh operations that the stored dataflow lacks. */
#include "snapshot/drift.h"
#include "snapshot/take.h"

/* Searching takes time in the square of a function's size, and nobody reads more lines. */
enum { MOST_STATEMENTS = 1000 };

/* One more temporary renumbers all that follow it. */
char *without_numbering(const char *text) {
  GString *plain = g_string_new(NULL);
  for (const char *at = text; *at; at++) {
    g_string_append_c(plain, *at);
    bool starts_word = at == text || !(g_ascii_isalnum(at[-1]) || at[-1] == '_');
    if (starts_word && (*at == 't' || *at == 'r'))
      at += strspn(at + 1, G_CSET_DIGITS);
  }
  return g_string_free(plain, FALSE);
}

typedef char *(*Blur)(const char *text);

static void add_new_parts(json_t *sites, const Snapshot *fresh, const json_t *parts,
                          const char *stored_text, Blur blur) {
  g_autoptr(GPtrArray) new_parts = g_ptr_array_new_with_free_func(g_free);
  for (size_t i = 0; i < json_array_size(parts); i++) {
    const json_t *part = json_array_get(parts, i);
    g_autofree char *text = blur(json_string_value(json_array_get(part, 0)));
    json_int_t line = json_integer_value(json_array_get(part, 2));
    bool is_cause = line > 0 && !strstr(stored_text, text);
    for (guint j = 0; is_cause && j < new_parts->len; j++)
      is_cause = !strstr(text, new_parts->pdata[j]);
    if (!is_cause)
      continue;
    json_t *file = json_array_get(json_object_get(fresh->summary, "files"),
                                  (size_t)json_integer_value(json_array_get(part, 1)));
    json_array_append_new(sites, json_pack("{sO sI}", "file", file, "line", line));
    g_ptr_array_add(new_parts, g_steal_pointer(&text));
  }
}

static void add_new_operations(json_t *sites, const Snapshot *stored, const Snapshot *fresh,
                               Blur blur) {
  g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GString) stored_text = g_string_new(NULL);
  for (guint i = 0; i < stored->dataflow->len; i++) {
    char *statement = blur(stored->dataflow->pdata[i]);
    g_string_append_printf(stored_text, "%s\n", statement);
    g_hash_table_add(known, statement);
  }
  const json_t *statements = json_object_get(fresh->summary, "dataflow");
  int searches = 0;
  for (guint i = 0; i < fresh->dataflow->len && searches < MOST_STATEMENTS; i++) {
    g_autofree char *statement = blur(fresh->dataflow->pdata[i]);
    if (g_hash_table_contains(known, statement))
      continue;
    searches++;
    add_new_parts(sites, fresh, json_object_get(json_array_get(statements, i), "parts"),
                  stored_text->str, blur);
  }
}

json_t *drift_lines(const Snapshot *stored, const Snapshot *fresh) {
  g_autoptr(json_t) sites = json_array();
  /* Where only the fusing changed, the fused operations are the answer. */
  bool only_fuses = drift_mechanisms(stored, fresh) == BMOA_ONLY(BMOA_CONTRACTION) &&
                    g_str_equal(stored->unfused, fresh->unfused);
  for (CountKind kind = 0; only_fuses && kind <= COUNT_CONTRACTABLE; kind++)
    if (!stored->counts[kind])
      json_array_extend(sites, snapshot_sites(fresh, count_names[kind]));
  if (!json_array_size(sites))
    add_new_operations(sites, stored, fresh, without_numbering);
  if (!json_array_size(sites))
    add_new_operations(sites, stored, fresh, g_strdup);
  if (!json_array_size(sites) && (drift_mechanisms(stored, fresh) & BMOA_ONLY(BMOA_CONTRACTION)))
    for (CountKind kind = 0; kind <= COUNT_CONTRACTABLE; kind++)
      json_array_extend(sites, snapshot_sites(fresh, count_names[kind]));
  /* A setting of the whole function belongs to its first line. */
  if (!json_array_size(sites) && json_get_text(fresh->summary, "file"))
    json_array_append(sites, fresh->summary);
  return distinct_sites(sites);
}

static int compare_sites(gconstpointer left, gconstpointer right) {
  const json_t *a = *(json_t *const *)left;
  const json_t *b = *(json_t *const *)right;
  int order = strcmp(json_get_text(a, "file"), json_get_text(b, "file"));
  return order ? order : json_get_int(a, "line") - json_get_int(b, "line");
}

json_t *distinct_sites(const json_t *sites) {
  g_autoptr(GPtrArray) sorted = g_ptr_array_new();
  for (size_t i = 0; i < json_array_size(sites); i++)
    g_ptr_array_add(sorted, json_array_get(sites, i));
  g_ptr_array_sort(sorted, compare_sites);
  json_t *distinct = json_array();
  for (guint i = 0; i < sorted->len; i++) {
    int line = json_get_int(sorted->pdata[i], "line");
    if (line > 0 && (i == 0 || compare_sites(&sorted->pdata[i - 1], &sorted->pdata[i]) != 0))
      json_array_append_new(
          distinct,
          json_pack("{ss si}", "file", json_get_text(sorted->pdata[i], "file"), "line", line));
  }
  return distinct;
}
