#include "snapshot/pragmas.h"

#include "snapshot/format.h"
#include "variants/expanded.h"

#define HEADERS "headers.d"

typedef enum { TOKEN_SETTING = 1, TOKEN_BRACE } Token;

/* Literals have no group, and are only stepped over. */
static const char pattern[] =
    "\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])'|"
    "^\\s*#\\s*pragma\\s+(?:STDC\\s+FP_CONTRACT\\s+|clang\\s+fp.*?contract\\s*\\(\\s*)(\\w+)|"
    "([{}])";

static bool has_token(const GMatchInfo *match, Token token) {
  int start = -1;
  return g_match_info_fetch_pos(match, (int)token, &start, NULL) && start >= 0;
}

/* `scopes` holds the setting of each open block: a pragma ends with its block. Returns whether
 * contraction is off anywhere in the line. */
static bool read_line(GByteArray *scopes, const GRegex *regex, const char *line) {
  bool is_off = scopes->data[scopes->len - 1];
  g_autoptr(GMatchInfo) match = NULL;
  for (bool found = strpbrk(line, "#{}") && g_regex_match(regex, line, 0, &match); found;
       found = g_match_info_next(match, NULL)) {
    guint8 off = scopes->data[scopes->len - 1];
    g_autofree char *text =
        g_match_info_fetch(match, has_token(match, TOKEN_SETTING) ? TOKEN_SETTING : 0);
    if (has_token(match, TOKEN_SETTING))
      is_off = scopes->data[scopes->len - 1] = g_ascii_strcasecmp(text, "off") == 0;
    else if (*text == '{')
      g_byte_array_append(scopes, &off, 1);
    else if (*text == '}' && scopes->len > 1)
      g_byte_array_set_size(scopes, scopes->len - 1);
  }
  return is_off;
}

static char *key_of(Place place) {
  return g_strdup_printf("%d %s", place.line, place.file);
}

GHashTable *lines_without_contraction(const char *text, const char *directory) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr(GByteArray) scopes = g_byte_array_append(g_byte_array_new(), (guint8[]){false}, 1);
  GHashTable *lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *copy = g_strdup(text);
  Place place = {"", 1};
  for (char *rest = copy; rest;) {
    const char *line = strsep(&rest, "\n");
    if (expanded_read_marker(line, directory, &place))
      continue;
    if (read_line(scopes, regex, line))
      g_hash_table_add(lines, key_of(place));
    place.line++;
  }
  return lines;
}

void pragmas_add_flags(const Unit *unit, GStrvBuilder *flags) {
  if (unit->language != LANGUAGE_FORTRAN)
    g_strv_builder_add_many(flags, "-MMD", "-MF", OBJECT_FOLDER "/" HEADERS, NULL);
}

static bool mentions_contraction(const char *text) {
  return strstr(text, "FP_CONTRACT") || strstr(text, "contract(") || strstr(text, "contract (");
}

typedef struct {
  Store *store;
  const Unit *unit;
  const Object *assembly;
} Search;

/* Preprocessing takes as long as a small compile, so it waits for a sign that it is needed. */
static bool may_have_pragma(const Search *search) {
  g_autofree char *path = g_build_filename(search->assembly->folder, HEADERS, NULL);
  g_autofree char *rule = NULL;
  g_autofree char *flags = g_strjoinv(" ", search->unit->flags);
  g_auto(GStrv) files = NULL;
  if (!g_file_get_contents(path, &rule, NULL, NULL) ||
      !g_shell_parse_argv(rule, NULL, &files, NULL))
    return search->unit->language != LANGUAGE_FORTRAN;
  for (char **file = files; *file; file++) {
    g_autofree char *source = g_canonicalize_filename(*file, search->unit->directory);
    g_autofree char *text = NULL;
    if (!g_str_has_suffix(*file, ":") &&
        (!g_file_get_contents(source, &text, NULL, NULL) || mentions_contraction(text)))
      return true;
  }
  return mentions_contraction(flags);
}

static void *load_lines(void *data, GError **error) {
  const Search *search = data;
  g_autofree char *text = may_have_pragma(search) ? expanded_text_of(search->store, search->unit,
                                                                     (char *[]){NULL}, error)
                                                  : g_strdup("");
  return text ? lines_without_contraction(text, search->unit->directory) : NULL;
}

static bool is_forbidden(GHashTable *lines, Place place) {
  g_autofree char *key = key_of(place);
  return g_hash_table_contains(lines, key);
}

/* GCC does not say which FMAs the source asked for. Those are the ones that stay without
 * contraction. */
static bool count_requested(const Search *search, const Routine *routine, size_t *count,
                            GError **error) {
  const Object *assembly =
      program_compile(search->store, search->unit, (char *[]){"-ffp-contract=off", NULL}, error);
  const Program *program =
      assembly ? program_of(search->store, search->unit, assembly, false, error) : NULL;
  const Routine *unfused = program ? program_find(program, routine->symbol) : NULL;
  *count = unfused ? unfused->counts.marks[MARK_FMA] : 0;
  return program;
}

bool pragmas_check(Store *store, const Unit *unit, const Object *assembly, const Routine *routine,
                   json_t *summary, GError **error) {
  const json_t *sites = json_object_get(summary, "sites");
  const json_t *contractable = json_object_get(sites, count_names[COUNT_CONTRACTABLE]);
  json_t *forbidden = json_object_get(sites, "forbidden");
  size_t requested = json_array_size(json_object_get(sites, count_names[COUNT_FMA])) +
                     json_array_size(json_object_get(sites, count_names[COUNT_FMULADD]));
  /* The plugin only predicts. The code must have FMAs that the source did not ask for. */
  if (routine->counts.marks[MARK_FMA] <= requested ||
      (contractable && !json_array_size(contractable)))
    return true;
  Search search = {store, unit, assembly};
  g_autofree char *key = g_strconcat("pragmas ", assembly->path, NULL);
  GHashTable *lines =
      store_remember(store, key, load_lines, &search, (GDestroyNotify)g_hash_table_unref, error);
  if (!lines)
    return false;
  for (size_t i = 0; i < json_array_size(contractable); i++) {
    json_t *site = json_array_get(contractable, i);
    if (is_forbidden(lines, (Place){json_get_text(site, "file"), json_get_int(site, "line")}))
      json_array_append(forbidden, site);
  }
  FOR_EACH (const Place, place, contractable ? NULL : routine->fused)
    if (is_forbidden(lines, *place))
      json_array_append_new(
          forbidden, json_pack("{so si}", "file", json_text(place->file), "line", place->line));
  if (json_array_size(forbidden) && !contractable &&
      !count_requested(&search, routine, &requested, error))
    return false;
  if (json_array_size(forbidden) && routine->counts.marks[MARK_FMA] > requested)
    json_object_set_new(json_object_get(summary, "settings"), SETTING_IGNORED_PRAGMA,
                        json_string("yes"));
  return true;
}
