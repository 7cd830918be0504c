#include "explain/catalog.h"

/* Longer names, which templates make, read no better than their symbols. */
enum { MAX_READABLE_NAME = 80 };

struct Catalog {
  GHashTable *meanings; /* a name, symbol or "/basename" -> what it stands for, or "" if several */
  GHashTable *by_key;   /* key_of -> Function */
  GPtrArray *functions;
};

static void function_free(gpointer data) {
  Function *function = data;
  g_free(function->policy_entry);
  g_free(function);
}

Catalog *catalog_new(void) {
  Catalog catalog = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     g_ptr_array_new_with_free_func(function_free)};
  return g_memdup2(&catalog, sizeof catalog);
}

void catalog_free(Catalog *catalog) {
  g_hash_table_unref(catalog->meanings);
  g_hash_table_unref(catalog->by_key);
  g_ptr_array_unref(catalog->functions);
  g_free(catalog);
}

const GPtrArray *catalog_functions(const Catalog *catalog) {
  return catalog->functions;
}

static char *key_of(const json_t *facts) {
  return g_strconcat(json_get_text(facts, "symbol"), "@", json_get_text(facts, "file"), NULL);
}

static void learn(Catalog *catalog, const char *word, const char *meaning) {
  const char *known = g_hash_table_lookup(catalog->meanings, word);
  g_hash_table_insert(catalog->meanings, g_strdup(word),
                      g_strdup(known && strcmp(known, meaning) != 0 ? "" : meaning));
}

static bool is_unique(const Catalog *catalog, const char *word) {
  return g_strcmp0(g_hash_table_lookup(catalog->meanings, word), "") != 0;
}

static const char *tail_of(const char *file) {
  const char *slash = strrchr(file, '/');
  return slash ? slash : file;
}

void catalog_learn_names(Catalog *catalog, const json_t *facts) {
  const json_t *functions = json_object_get(facts, "functions");
  for (size_t i = 0; i < json_array_size(functions); i++) {
    const json_t *function = json_array_get(functions, i);
    const char *file = json_get_text(function, "file");
    g_autofree char *key = key_of(function);
    learn(catalog, json_get_text(function, "name"), key);
    learn(catalog, json_get_text(function, "symbol"), key);
    learn(catalog, tail_of(file), file);
  }
}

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
  bool is_short = is_unique(catalog, tail_of(file));
  g_string_append(glob, is_short ? "*" : "");
  append_literal(glob, is_short ? tail_of(file) : file);
}

static char *entry_of(const Catalog *catalog, const Function *function) {
  GString *entry = g_string_new("fun:");
  bool by_name = is_unique(catalog, function->name) && strlen(function->name) <= MAX_READABLE_NAME;
  append_literal(entry, by_name ? function->name : function->symbol);
  if (!by_name && !is_unique(catalog, function->symbol)) {
    g_string_append_c(entry, '@');
    append_file(catalog, entry, function->file);
  }
  return g_string_free(entry, FALSE);
}

char *catalog_line_entry(const Catalog *catalog, const char *file, int line) {
  GString *entry = g_string_new("line:");
  append_file(catalog, entry, file);
  g_string_append_printf(entry, ":%d", line);
  return g_string_free(entry, FALSE);
}

static Function *add_function(Catalog *catalog, Subject *subject, const json_t *facts) {
  g_autofree char *key = key_of(facts);
  Function *function = g_hash_table_lookup(catalog->by_key, key);
  if (!function) {
    function = g_new(Function, 1);
    *function = (Function){.symbol = json_get_text(facts, "symbol"),
                           .name = json_get_text(facts, "name"),
                           .file = json_get_text(facts, "file"),
                           .line = json_get_int(facts, "line"),
                           .facts = facts,
                           .subject = subject};
    function->policy_entry = entry_of(catalog, function);
    g_hash_table_insert(catalog->by_key, g_steal_pointer(&key), function);
    g_ptr_array_add(catalog->functions, function);
  }
  function->present |= mechanisms_from_json(json_object_get(facts, "mechanisms"));
  subject->present |= function->present;
  g_hash_table_add(subject->functions, function);
  return function;
}

static int callers_rank(const json_t *function) {
  if (strcmp(json_get_text(function, "symbol"), "main") == 0)
    return 0;
  return json_array_size(json_object_get(function, "calls")) ? 1 : 2;
}

void catalog_add_suspect(Catalog *catalog, Subject *subject, const json_t *facts) {
  const json_t *functions = json_object_get(facts, "functions");
  catalog_learn_names(catalog, facts);
  for (int rank = 0; rank <= 2; rank++)
    for (size_t i = 0; i < json_array_size(functions); i++)
      if (callers_rank(json_array_get(functions, i)) == rank)
        add_function(catalog, subject, json_array_get(functions, i));
}

void catalog_add_donor(Catalog *catalog, Subject *subject, const json_t *donor) {
  const json_t *functions = json_object_get(donor, "functions");
  for (size_t i = 0; i < json_array_size(functions); i++) {
    const json_t *facts = json_array_get(functions, i);
    Function *function = add_function(catalog, subject, facts);
    if (g_strcmp0(json_get_text(facts, "digest"), json_get_text(function->facts, "digest")) != 0)
      function->donor_facts = facts;
  }
}

bool subject_has_function(const Subject *subject, const Function *function) {
  return g_hash_table_contains(subject->functions, function);
}

/* The instances of a template share its lines. */
static bool is_touched_by(const json_t *function, const Toggle *toggle) {
  return strcmp(json_get_text(function, "file"), toggle->function->file) == 0 &&
         (toggle->scope == SCOPE_LINE
              ? json_get_int(function, "line") == toggle->function->line
              : strcmp(json_get_text(function, "symbol"), toggle->function->symbol) == 0);
}

bool subject_is_touched_by(const Subject *subject, const Toggle *toggle) {
  if (subject_has_function(subject, toggle->function))
    return true;
  GHashTableIter functions;
  g_hash_table_iter_init(&functions, subject->functions);
  for (gpointer function = NULL;
       toggle->scope == SCOPE_LINE && g_hash_table_iter_next(&functions, &function, NULL);)
    if (is_touched_by(((const Function *)function)->facts, toggle))
      return true;
  return false;
}

bool facts_are_touched_by(const json_t *facts, const Toggle *toggle) {
  const json_t *functions = json_object_get(facts, "functions");
  for (size_t i = 0; i < json_array_size(functions); i++)
    if (is_touched_by(json_array_get(functions, i), toggle))
      return true;
  return false;
}
