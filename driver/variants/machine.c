#include "variants/machine.h"

#include "support/process.h"

/* Each pattern matches the start of "mnemonic\toperands": x86-64 first, then AArch64. */
static const struct {
  const char *name;
  bool has_sites;
  const char *pattern;
} kinds[] = {
    {"fma", true,
     "v4?f[cn]?m(add|sub)|"
     "b?f[cn]?m(add?|sub|sb|l[as](l[2bt]?)?)\\t"},
    {"vector", false,
     "v?(h?add|h?sub|addsub|mul|div|sqrt|min|max|dp|rcp|rsqrt|4?f[cn]?m(add|sub))\\w*p[sdh]\\t|"
     "f(add[apv]?|subr?|abd|mulx?|divr?|sqrt|min\\w*|max\\w*|[cn]?m(ad|sb|l[as]\\w*)|r(ecp|sqrt)["
     "es])"
     "\\t.*\\b[vz]\\d+\\.\\d*[hsd]\\b(?!\\[)"},
    {"reciprocal_estimate", true,
     "v?(rcp|rsqrt)(14|28)?[sp][sdh]\\t|"
     "fr(ecp|sqrt)e\\t"},
};
enum { KIND_COUNT = G_N_ELEMENTS(kinds) };

typedef struct {
  GRegex *patterns[KIND_COUNT];
  bool with_sites;
  json_t *functions;
  json_t *function; /* the one being read */
  bool has_code;    /* false between the labels of aliases */
  const char *file;
  long line;
} Listing;

static json_t *new_function(bool with_sites) {
  json_t *function = json_object();
  for (int kind = 0; kind < KIND_COUNT; kind++)
    json_object_set_new(function, kinds[kind].name, json_integer(0));
  if (with_sites)
    json_object_set_new(function, "sites", json_array());
  return function;
}

static void read_label(Listing *listing, const char *label) {
  /* AArch64 marks code and data with symbols of its own. */
  if (label[0] == '$' && (label[1] == 'x' || label[1] == 'd') && (!label[2] || label[2] == '.'))
    return;
  g_autofree char *symbol = g_utf8_make_valid(label, -1);
  json_t *namesake = json_object_get(listing->functions, symbol);
  if (namesake) {
    listing->function = namesake;
  } else if (listing->function && !listing->has_code) {
    json_object_set(listing->functions, symbol, listing->function);
  } else {
    listing->function = new_function(listing->with_sites);
    json_object_set_new(listing->functions, symbol, listing->function);
  }
  listing->has_code = false;
  listing->file = NULL;
}

static void read_location(Listing *listing, char *text) {
  char *colon = strrchr(text, ':');
  if (!colon || !g_ascii_isdigit(colon[1]))
    return;
  *colon = '\0';
  listing->file = text;
  listing->line = strtol(colon + 1, NULL, 10);
}

static void read_instruction(Listing *listing, const char *text) {
  listing->has_code = true;
  for (int kind = 0; kind < KIND_COUNT; kind++) {
    if (!g_regex_match(listing->patterns[kind], text, 0, NULL))
      continue;
    json_t *count = json_object_get(listing->function, kinds[kind].name);
    json_integer_set(count, json_integer_value(count) + 1);
    if (kinds[kind].has_sites && listing->file)
      json_array_append_new(json_object_get(listing->function, "sites"),
                            json_pack("{ss so sI}", "kind", kinds[kind].name, "file",
                                      json_text(listing->file), "line", (json_int_t)listing->line));
  }
}

static void read_line(Listing *listing, char *line) {
  if (line[0] == '<' && g_str_has_suffix(line, ">:")) {
    line[strlen(line) - 2] = '\0';
    read_label(listing, line + 1);
  } else if (line[0] == ';' && line[1] == ' ') {
    read_location(listing, line + 2);
  } else if (listing->function && g_ascii_isspace(line[0])) {
    read_instruction(listing, line + strspn(line, " \t"));
  }
}

static char *disassemble(const char *object, bool with_sites, GError **error) {
  g_autofree char *path = g_canonicalize_filename(object, NULL);
  char *argv[] = {BMOA_OBJDUMP,
                  "--disassemble",
                  "--no-show-raw-insn",
                  "--no-leading-addr",
                  "--show-all-symbols",
                  path,
                  with_sites ? "--line-numbers" : NULL,
                  NULL};
  g_autofree char *text = NULL;
  return run_tool(argv, NULL, &text, NULL, error) ? g_steal_pointer(&text) : NULL;
}

/* Takes `disassembly`, which may be NULL. */
static json_t *count_in(char *disassembly, bool with_sites) {
  g_autofree char *text = disassembly;
  if (!text)
    return NULL;
  Listing listing = {.with_sites = with_sites, .functions = json_object()};
  for (int kind = 0; kind < KIND_COUNT; kind++)
    listing.patterns[kind] =
        g_regex_new(kinds[kind].pattern, G_REGEX_ANCHORED | G_REGEX_RAW, 0, NULL);
  char *rest = NULL;
  for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
    read_line(&listing, line);
  for (int kind = 0; kind < KIND_COUNT; kind++)
    g_regex_unref(listing.patterns[kind]);
  return listing.functions;
}

json_t *machine_counts(const char *object, GError **error) {
  return count_in(disassemble(object, false, error), false);
}

json_t *machine_counts_with_sites(const char *object, GError **error) {
  return count_in(disassemble(object, true, error), true);
}

char *machine_listing(const char *object, GError **error) {
  g_autofree char *text = disassemble(object, false, error);
  return g_strdup(text ? strstr(text, "file format ") : NULL);
}

json_t *machine_totals_of_listing(const char *listing) {
  g_autoptr(json_t) functions = count_in(g_strdup(listing), false);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL); /* aliases share their counts */
  json_t *totals = new_function(false);
  const char *symbol = NULL;
  json_t *function = NULL;
  json_object_foreach (functions, symbol, function) {
    if (!g_hash_table_add(seen, function))
      continue;
    for (int kind = 0; kind < KIND_COUNT; kind++) {
      json_t *total = json_object_get(totals, kinds[kind].name);
      json_integer_set(total, json_integer_value(total) + json_get_int(function, kinds[kind].name));
    }
  }
  return totals;
}

/* Without folders, which a line table and the plugin may spell differently. */
static char *site_key(const json_t *site, const char *kind) {
  g_autofree char *file = g_path_get_basename(json_get_text(site, "file"));
  return g_strdup_printf("%s %s:%d", kind, file, json_get_int(site, "line"));
}

static GHashTable *sites_in(const char *object, GError **error) {
  g_autoptr(json_t) functions = machine_counts_with_sites(object, error);
  if (!functions)
    return NULL;
  GHashTable *keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  const char *symbol = NULL;
  json_t *function = NULL;
  json_object_foreach (functions, symbol, function) {
    const json_t *sites = json_object_get(function, "sites");
    for (size_t i = 0; i < json_array_size(sites); i++) {
      const json_t *site = json_array_get(sites, i);
      g_hash_table_add(keys, site_key(site, json_get_text(site, "kind")));
    }
  }
  return keys;
}

bool machine_confirm_trail(json_t *trail, const char *object, GError **error) {
  g_autoptr(GHashTable) sites = NULL;
  for (size_t i = json_array_size(trail); i-- > 0;) {
    json_t *step = json_array_get(trail, i);
    const char *kind = json_get_text(step, "confirmation");
    if (!kind)
      continue;
    if (!sites)
      sites = sites_in(object, error);
    if (!sites)
      return false;
    g_autofree char *key = site_key(step, kind);
    if (g_hash_table_contains(sites, key))
      json_object_del(step, "confirmation");
    else
      json_array_remove(trail, i);
  }
  return true;
}
