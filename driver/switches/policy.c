#include "switches/policy.h"

/* Longer names, which templates make, read no better than their symbols. */
enum { MAX_READABLE_NAME = 80 };

/* A character that a policy line cannot hold, or that JSON has replaced, matches anything. */
static void append_literal(GString *glob, const char *text) {
  for (const char *at = text; *at; at = g_utf8_next_char(at)) {
    gunichar character = g_utf8_get_char(at);
    if (g_unichar_iscntrl(character) || character == 0xFFFD) {
      g_string_append_c(glob, '*');
      continue;
    }
    if (strchr("\\*?[]{}@=#", *at))
      g_string_append_c(glob, '\\');
    g_string_append_unichar(glob, character);
  }
}

/* The short form keeps working when the project is moved. */
static void append_file(const Catalog *catalog, GString *glob, const char *file) {
  const char *tail = strrchr(file, '/');
  bool is_short = tail && catalog_is_unique(catalog, tail);
  g_string_append(glob, is_short ? "*" : "");
  append_literal(glob, is_short ? tail : file);
}

/* With the shortest words that name no other function of the program. */
static char *entry_of_function(const Catalog *catalog, const FunctionFacts *function) {
  GString *entry = g_string_new("fun:");
  bool by_name =
      catalog_is_unique(catalog, function->name) && strlen(function->name) <= MAX_READABLE_NAME;
  append_literal(entry, by_name ? function->name : function->symbol);
  if (!by_name && !catalog_is_unique(catalog, function->symbol)) {
    g_string_append_c(entry, '@');
    append_file(catalog, entry, function->place.file);
  }
  return g_string_free(entry, FALSE);
}

static char *entry_of(const Catalog *catalog, const Toggle *toggle) {
  if (!toggle->function)
    return g_strdup("src:*");
  if (!toggle->line.line)
    return entry_of_function(catalog, toggle->function->facts);
  GString *entry = g_string_new("line:");
  append_file(catalog, entry, toggle->line.file);
  g_string_append_printf(entry, ":%d", toggle->line.line);
  return g_string_free(entry, FALSE);
}

static void append_section(GString *policy, BmoaMechanisms mechanisms) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  FOR_EACH_MECHANISM (mechanism, mechanisms)
    g_strv_builder_add(builder, mechanism_table[mechanism].name);
  g_auto(GStrv) names = g_strv_builder_end(builder);
  g_autofree char *joined = g_strjoinv(",", names);
  if (mechanisms == (mechanisms_of_stage(BMOA_STAGE_PLUGIN) & ~BMOA_KEPT_BY_STRICT))
    g_string_append(policy, "[*]\n");
  else
    g_string_append_printf(policy, names[1] ? "[{%s}]\n" : "[%s]\n", joined);
}

static BmoaMechanisms off_at(GHashTable *entries, const char *entry) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(entries, entry));
}

static int by_section_and_text(gconstpointer a, gconstpointer b, gpointer entries) {
  int order = (int)off_at(entries, a) - (int)off_at(entries, b);
  return order ? order : strverscmp(a, b);
}

char *policy_of_plan(const Catalog *catalog, const Plan *plan) {
  g_autoptr(GHashTable) entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  BmoaMechanisms plugin = mechanisms_of_stage(BMOA_STAGE_PLUGIN);
  FOR_EACH (const Toggle, toggle, plan) {
    if (!(toggle->mechanisms & plugin))
      continue;
    char *entry = entry_of(catalog, toggle);
    BmoaMechanisms off = off_at(entries, entry) | (toggle->mechanisms & plugin);
    g_hash_table_replace(entries, entry, GUINT_TO_POINTER(off));
  }
  g_autoptr(GList) sorted =
      g_list_sort_with_data(g_hash_table_get_keys(entries), by_section_and_text, entries);
  GString *policy = g_string_new(NULL);
  for (const GList *at = sorted; at; at = at->next) {
    if (!at->prev || off_at(entries, at->prev->data) != off_at(entries, at->data))
      append_section(policy, off_at(entries, at->data));
    g_string_append_printf(policy, "%s\n", (const char *)at->data);
  }
  return g_string_free(policy, !sorted);
}
