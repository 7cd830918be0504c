#include "snapshot/settings.h"

#include "support/files.h"

#include <fnmatch.h>

#define FILE_NAME "gate.txt"
#define FORMAT "bmoa-gate"

const char *const list_names[LIST_KINDS] = {"file", "function", "advisory", "twin"};

Settings *settings_new(void) {
  Settings *settings = g_new0(Settings, 1);
  for (ListKind kind = 0; kind < LIST_KINDS; kind++)
    settings->lists[kind] = g_ptr_array_new_with_free_func(g_free);
  return settings;
}

void settings_free(Settings *settings) {
  for (ListKind kind = 0; kind < LIST_KINDS; kind++)
    g_ptr_array_unref(settings->lists[kind]);
  g_free(settings->mode);
  g_free(settings->root);
  g_free(settings);
}

bool settings_set_mode(Settings *settings, const char *mode, GError **error) {
  g_free(settings->mode);
  settings->mode = g_ascii_strdown(mode, -1);
  return g_str_equal(settings->mode, "dataflow") || g_str_equal(settings->mode, "ir") ||
         fail(error, "the mode must be dataflow or ir, not '%s'", mode);
}

static bool lists(const Settings *settings, ListKind kind, const char *glob) {
  return g_ptr_array_find_with_equal_func(settings->lists[kind], glob, g_str_equal, NULL);
}

void settings_add(Settings *settings, ListKind kind, const char *glob) {
  if (!lists(settings, kind, glob))
    g_ptr_array_add(settings->lists[kind], g_strdup(glob));
}

static bool parse_line(Settings *settings, const char *line, GError **error) {
  size_t length = strcspn(line, " \t");
  g_autofree char *word = g_ascii_strdown(line, (gssize)length);
  const char *value = line + length + strspn(line + length, " \t");
  if (*value && g_str_equal(word, "mode"))
    return settings_set_mode(settings, value, error);
  if (*value && g_str_equal(word, "root")) {
    g_free(settings->root);
    settings->root = g_strdup(value);
    return true;
  }
  for (ListKind kind = 0; *value && kind < LIST_KINDS; kind++) {
    if (g_str_equal(word, list_names[kind])) {
      settings_add(settings, kind, value);
      return true;
    }
  }
  return fail(error, "expected mode, root, file, function, advisory or twin and a value, not '%s'",
              line);
}

static bool parse(Settings *settings, const char *text, GError **error) {
  g_auto(GStrv) lines = meaningful_lines(text);
  char **line = lines;
  while (*line && **line == '#')
    line++;
  g_autoptr(GError) problem = NULL;
  if (!has_header(line, FORMAT, 1, &problem))
    return fail(error, "%s", problem ? problem->message : "it must start with '" FORMAT " 1'");
  for (line++; *line; line++)
    if (**line != '#' && !parse_line(settings, *line, error))
      return false;
  return true;
}

Settings *settings_read(const char *folder, GError **error) {
  g_autofree char *path = g_build_filename(folder, FILE_NAME, NULL);
  g_autoptr(Settings) settings = settings_new();
  g_autofree char *text = NULL;
  settings->exists = g_file_test(path, G_FILE_TEST_EXISTS);
  if (settings->exists &&
      (!g_file_get_contents(path, &text, NULL, error) || !parse(settings, text, error))) {
    g_prefix_error(error, "%s: ", path);
    return NULL;
  }
  return g_steal_pointer(&settings);
}

/* A later `mode` or `root` line overrides an earlier one. */
static GString *additions(const Settings *stored, const Settings *given) {
  GString *text = g_string_new(NULL);
  if (given->mode && g_strcmp0(given->mode, stored->mode) != 0)
    g_string_append_printf(text, "mode %s\n", given->mode);
  if (given->root && !stored->root)
    g_string_append_printf(text, "root %s\n", given->root);
  for (ListKind kind = 0; kind < LIST_KINDS; kind++) {
    /* Accepting one function's drift must not narrow a gate that watches everything. */
    bool watches_all = kind <= LIST_FUNCTIONS && stored->exists && !stored->lists[kind]->len;
    for (guint i = 0; !watches_all && i < given->lists[kind]->len; i++)
      if (!lists(stored, kind, given->lists[kind]->pdata[i]))
        g_string_append_printf(text, "%s %s\n", list_names[kind],
                               (char *)given->lists[kind]->pdata[i]);
  }
  return text;
}

bool settings_extend(const char *folder, const Settings *stored, const Settings *given,
                     GError **error) {
  g_autoptr(GString) added = additions(stored, given);
  if (stored->exists && !added->len)
    return true;
  g_autofree char *path = g_build_filename(folder, FILE_NAME, NULL);
  g_autofree char *old = stored->exists ? NULL : g_strdup(FORMAT " 1\n");
  if (!old && !g_file_get_contents(path, &old, NULL, error))
    return false;
  g_autofree char *text =
      g_strconcat(old, g_str_has_suffix(old, "\n") ? "" : "\n", added->str, NULL);
  return make_directory(folder, error) && write_text(path, text, error);
}

/* Names such as operator[] match themselves too. */
static bool matches(const char *glob, const char *text, int flags) {
  return g_str_equal(glob, text) || fnmatch(glob, text, flags) == 0;
}

bool glob_matches_source(const char *glob, const char *source) {
  g_autofree char *plain = g_strdup(g_str_has_prefix(glob, "./") ? glob + 2 : glob);
  if (g_str_has_suffix(plain, "/"))
    plain[strlen(plain) - 1] = '\0';
  g_autofree char *path = g_strndup(source, strcspn(source, "#"));
  for (const char *tail = path; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL)
    if (matches(plain, tail, FNM_LEADING_DIR))
      return true;
  return false;
}

bool glob_matches_function(const char *glob, const Snapshot *snapshot) {
  const char *at = strchr(glob, '@');
  g_autofree char *name = g_strndup(glob, strcspn(glob, "@"));
  return (matches(name, snapshot->name, 0) || matches(name, snapshot->symbol, 0)) &&
         (!at || glob_matches_source(at + 1, snapshot->source));
}

bool any_glob_matches_source(const GPtrArray *globs, const char *source) {
  for (guint i = 0; i < globs->len; i++)
    if (glob_matches_source(globs->pdata[i], source))
      return true;
  return false;
}

bool any_glob_matches_function(const GPtrArray *globs, const Snapshot *snapshot) {
  for (guint i = 0; i < globs->len; i++)
    if (glob_matches_function(globs->pdata[i], snapshot))
      return true;
  return false;
}
