/* comparator_spoils: the outputs that have no last bits, such as a count of failed tests. */
#include "compare/changes.h"

static bool note_exact(const Change *change, void *names) {
  bool is_exact = change->kind == CHANGE_VALUE
                      ? change->difference.mismatch || bmoa_is_integer(change->values[0].type)
                      : change->kind != CHANGE_BYTES;
  if (is_exact && !change->tolerated && !g_hash_table_contains(names, change->name))
    g_hash_table_add(names, g_strdup(change->name));
  return true;
}

static GHashTable *exact_changes(const Comparator *comparator, const Observation *base,
                                 const Observation *changed) {
  GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(Alignment) alignment = alignment_new(base, changed);
  walk_changes(&(Walk){comparator, alignment, comparator->tolerance, note_exact, .context = names});
  return names;
}

bool comparator_spoils(const Comparator *comparator, const Observation *model,
                       const Observation *before, const Observation *after) {
  g_autoptr(GHashTable) now = exact_changes(comparator, model, after);
  if (!g_hash_table_size(now))
    return false;
  g_autoptr(GHashTable) earlier = exact_changes(comparator, model, before);
  g_autoptr(GList) names = g_hash_table_get_keys(now);
  for (const GList *name = names; name; name = name->next)
    if (!g_hash_table_contains(earlier, name->data))
      return true;
  return false;
}
