#include "snapshot/sources.h"

#include "capture/paths.h"
#include "support/files.h"

static void source_clear(gpointer data) {
  g_free(((Source *)data)->label);
}

static void entry_clear(gpointer data) {
  Entry *entry = data;
  g_free(entry->path);
  g_free(entry->label);
  g_free(entry->directory);
  json_decref(entry->unread);
}

void sources_free(Sources *sources) {
  g_array_unref(sources->entries);
  g_array_unref(sources->sources);
  g_ptr_array_unref(sources->builds);
  g_free(sources->root);
  g_free(sources);
}

static char *common_folder(const char *start, const GPtrArray *paths) {
  char *folder = g_strdup(start);
  for (guint i = 0; i < paths->len; i++) {
    while (!path_is_within(paths->pdata[i], folder)) {
      g_autofree char *inner = folder;
      folder = g_path_get_dirname(inner);
    }
  }
  return folder;
}

/* The stored root, unless these are the sources of a copy elsewhere. Otherwise the smallest folder
 * that holds the sources and, if they are related, the current folder. */
static char *choose_root(const char *stored, const GPtrArray *paths) {
  for (guint i = 0; stored && i < paths->len; i++)
    if (path_is_within(paths->pdata[i], stored))
      return g_strdup(stored);
  g_autofree char *here = path_resolve(".", NULL);
  g_autofree char *root = common_folder(here, paths);
  if (!g_str_equal(root, "/") || !paths->len)
    return g_steal_pointer(&root);
  g_autofree char *beside = g_path_get_dirname(paths->pdata[0]);
  return common_folder(beside, paths);
}

/* Escaped so that it is one line of UTF-8, with no # of its own. */
static char *label_of(const Sources *sources, const char *path) {
  g_autofree char *relative = path_relative_to(path, sources->root);
  return g_uri_escape_string(relative, "/ !$&'()+,;=@[]", TRUE);
}

static Entry *add_entry(Sources *sources, const char *path, const GPtrArray *globs) {
  Entry entry = {g_strdup(path), .label = label_of(sources, path)};
  entry.is_watched = !globs->len || any_glob_matches_source(globs, entry.label);
  g_array_append_val(sources->entries, entry);
  return &g_array_index(sources->entries, Entry, sources->entries->len - 1);
}

/* `editions` holds the flags that each label was compiled with so far. */
static void add_source(Sources *sources, const Unit *unit, const char *label, json_t *editions) {
  g_autofree char *flags = digest_of_texts(unit->flags);
  if (!json_object_get(editions, label))
    json_object_set_new(editions, label, json_object());
  json_t *known = json_object_get(editions, label);
  if (json_object_get(known, flags))
    return;
  json_object_set_new(known, flags, json_true());
  size_t count = json_object_size(known);
  Source source = {unit, count > 1 ? g_strdup_printf("%s#%zu", label, count) : g_strdup(label)};
  g_array_append_val(sources->sources, source);
}

static GPtrArray *paths_of_units(const Sources *sources) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  const Build *build = sources->builds->pdata[0];
  for (guint i = 0; i < build->units->len; i++) {
    const Unit *unit = build->units->pdata[i];
    g_ptr_array_add(paths, path_locate(unit->source, unit->directory));
  }
  return paths;
}

static void add_units_of_last_build(Sources *sources, const GPtrArray *globs) {
  const Build *build = sources->builds->pdata[sources->builds->len - 1];
  for (guint i = 0; i < build->units->len; i++) {
    const Unit *unit = build->units->pdata[i];
    g_autofree char *path = path_locate(unit->source, unit->directory);
    add_entry(sources, path, globs)->unit = unit;
  }
}

static bool add_build(Sources *sources, char *const *command, const char *directory,
                      GError **error) {
  Build *build = build_from_compiler_call(command, directory, error);
  if (build)
    g_ptr_array_add(sources->builds, build);
  return build;
}

static GStrv command_of_entry(const json_t *entry, GError **error) {
  const json_t *arguments = json_object_get(entry, "arguments");
  const char *line = json_get_text(entry, "command");
  if (!json_array_size(arguments)) {
    GStrv words = NULL;
    if (!line)
      fail(error, "it has neither \"arguments\" nor \"command\"");
    return line && g_shell_parse_argv(line, NULL, &words, error) ? words : NULL;
  }
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  for (size_t i = 0; i < json_array_size(arguments); i++) {
    const char *word = json_string_value(json_array_get(arguments, i));
    if (!word) {
      fail(error, "its \"arguments\" are not all strings");
      return NULL;
    }
    g_strv_builder_add(words, word);
  }
  return g_strv_builder_end(words);
}

static json_t *read_entries(const char *path, GError **error) {
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, error))
    return NULL;
  json_error_t problem;
  g_autoptr(json_t) entries = json_loads(skip_bom(text), 0, &problem);
  if (json_is_array(entries))
    return g_steal_pointer(&entries);
  fail(error, "%s is no compilation database: %s", path, entries ? "it is no array" : problem.text);
  return NULL;
}

/* Only the wanted entries are read as commands: the others may be for any tool. */
static bool read_database(Sources *sources, const char *given, const char *root,
                          const GPtrArray *globs, GError **error) {
  bool is_folder = g_file_test(given, G_FILE_TEST_IS_DIR);
  g_autofree char *path = g_build_filename(given, is_folder ? "compile_commands.json" : NULL, NULL);
  g_autofree char *beside = g_path_get_dirname(path);
  g_autofree char *home = path_resolve(beside, NULL);
  g_autoptr(json_t) entries = read_entries(path, error);
  if (!entries)
    return false;
  g_autoptr(GPtrArray) directories = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  for (size_t i = 0; i < json_array_size(entries); i++) {
    const char *directory = json_get_text(json_array_get(entries, i), "directory");
    const char *file = json_get_text(json_array_get(entries, i), "file");
    if (!directory || !file)
      return fail(error, "%s: entry %zu lacks \"directory\" or \"file\"", path, i + 1);
    g_ptr_array_add(directories, path_resolve(directory, home));
    g_ptr_array_add(paths, path_locate(file, directories->pdata[i]));
  }
  sources->root = choose_root(root, paths);
  for (guint i = 0; i < paths->len; i++) {
    Entry *entry = add_entry(sources, paths->pdata[i], globs);
    if (!entry->is_watched) {
      entry->directory = g_strdup(directories->pdata[i]);
      entry->unread = json_incref(json_array_get(entries, i));
      continue;
    }
    g_array_remove_index(sources->entries, sources->entries->len - 1);
    g_auto(GStrv) command = command_of_entry(json_array_get(entries, i), error);
    if (!command || !add_build(sources, command, directories->pdata[i], error)) {
      g_prefix_error(error, "%s: the entry for %s: ", path, (char *)paths->pdata[i]);
      return false;
    }
    add_units_of_last_build(sources, globs);
  }
  return true;
}

const Unit *sources_unit_of(Sources *sources, Entry *entry) {
  g_autoptr(json_t) unread = g_steal_pointer(&entry->unread);
  g_auto(GStrv) command = unread ? command_of_entry(unread, NULL) : NULL;
  if (!command || !add_build(sources, command, entry->directory, NULL))
    return entry->unit;
  const Build *build = sources->builds->pdata[sources->builds->len - 1];
  for (guint i = 0; i < build->units->len; i++) {
    const Unit *unit = build->units->pdata[i];
    g_autofree char *path = path_locate(unit->source, unit->directory);
    entry->unit = g_str_equal(path, entry->path) ? unit : entry->unit;
  }
  return entry->unit;
}

Sources *sources_find(const char *database, char *const *command, const char *root,
                      const GPtrArray *globs, GError **error) {
  g_autoptr(Sources) sources = g_new0(Sources, 1);
  sources->builds = g_ptr_array_new_with_free_func((GDestroyNotify)build_free);
  sources->sources = g_array_new(FALSE, FALSE, sizeof(Source));
  g_array_set_clear_func(sources->sources, source_clear);
  sources->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  g_array_set_clear_func(sources->entries, entry_clear);
  if (database ? !read_database(sources, database, root, globs, error)
               : !add_build(sources, command, NULL, error))
    return NULL;
  if (!database) {
    g_autoptr(GPtrArray) paths = paths_of_units(sources);
    sources->root = choose_root(root, paths);
    add_units_of_last_build(sources, globs);
  }
  g_autoptr(json_t) editions = json_object();
  FOR_EACH (const Entry, entry, sources->entries)
    if (entry->is_watched)
      add_source(sources, entry->unit, entry->label, editions);
  return g_steal_pointer(&sources);
}
