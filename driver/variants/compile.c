#include "variants/compile.h"

#include "support/files.h"
#include "support/install.h"
#include "support/process.h"
#include "variants/inputs.h"
#include "variants/link_job.h"

typedef struct {
  Store *store;
  const Unit *unit;
  const char *bitcode; /* NULL: from source */
  char *const *flags;
  char *key;
  char *inputs; /* their record, once it is known */
} Compile;

static void object_free(gpointer data) {
  Object *object = data;
  g_free(object->path);
  g_free(object->folder);
  g_free(object->digest);
  g_free(object->directory);
  g_strfreev(object->command);
  g_free(object);
}

static char *object_path(const Unit *unit, const char *folder) {
  g_autofree char *source = g_path_get_basename(unit->source);
  return g_strconcat(folder, "/", source, ".o", NULL);
}

static GStrv command_of(const Compile *compile, const char *folder) {
  const Unit *unit = compile->unit;
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add(words, unit->compiler->path);
  g_strv_builder_addv(words, (const char **)unit->flags);
  bool warns = false;
  for (char *const *flag = compile->flags; flag && *flag; flag++) {
    warns |= g_str_equal(*flag, WITH_WARNINGS);
    if (g_str_equal(*flag, WITH_WARNINGS))
      continue;
    g_autoptr(GString) filled = g_string_new(*flag);
    g_string_replace(filled, OBJECT_FOLDER, folder, 0);
    g_strv_builder_add(words, filled->str);
  }
  /* Our flags may override or idle the user's, which -Werror must not turn into a failure. Nor may
   * the link's flags of a command that did both. */
  if (!warns)
    g_strv_builder_add(words, "-w");
  else if (unit->compiler->family == COMPILER_CLANG)
    g_strv_builder_add(words, "-Qunused-arguments");
  g_autofree char *headers = install_path("include"); /* bmoa.h */
  if (compile->bitcode)
    g_strv_builder_add_many(words, "-x", "ir", NULL);
  else if (unit->language == LANGUAGE_FORTRAN) /* or its modules would go to the user's tree */
    g_strv_builder_add_many(words, "-J", folder, NULL);
  else
    g_strv_builder_add_many(words, "-idirafter", headers, NULL);
  g_autofree char *object = object_path(unit, folder);
  g_strv_builder_add_many(words, "-c", compile->bitcode ? compile->bitcode : unit->source, "-o",
                          object, NULL);
  return g_strv_builder_end(words);
}

/* The compiler asks the processor itself what -march=native means. */
static void *load_processor(void *data G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
  g_autofree char *text = NULL;
  g_file_get_contents("/proc/cpuinfo", &text, NULL, NULL);
  g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", 0);
  GString *traits = g_string_new(NULL);
  for (char **line = lines; *line && **line; line++)
    if (g_regex_match_simple("^(model|flags|Features|CPU )", *line, G_REGEX_RAW, 0))
      g_string_append(traits, *line);
  return g_string_free(traits, FALSE);
}

const char *compile_processor_traits(Store *store) {
  return store_remember(store, "processor", load_processor, NULL, g_free, NULL);
}

static char *key_of(const Compile *compile) {
  g_auto(GStrv) command = command_of(compile, OBJECT_FOLDER);
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add_many(words, compile->unit->compiler->identity, compile->unit->directory, NULL);
  for (char **word = command; *word; word++) {
    g_strv_builder_add(words, *word);
    if (g_str_has_suffix(*word, "=native"))
      g_strv_builder_add(words, compile_processor_traits(compile->store));
  }
  g_auto(GStrv) key = g_strv_builder_end(words);
  return digest_of_texts(key);
}

static bool run_compiler(const char *folder, void *data, GError **error) {
  Compile *compile = data;
  g_auto(GStrv) command = command_of(compile, folder);
  store_count(compile->store, COST_COMPILES);
  g_free(compile->inputs);
  compile->inputs =
      inputs_of_compile(compile->store, command, compile->unit->directory, folder, error);
  return compile->inputs != NULL;
}

/* A file of the store's index, or an empty text. */
static char *index_read(const Store *store, const char *key) {
  g_autofree char *path = store_path(store, "index", key);
  char *text = NULL;
  return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static bool index_write(const Store *store, const char *key, const char *text, GError **error) {
  g_autofree char *folder = store_path(store, "index", NULL);
  g_autofree char *path = store_path(store, "index", key);
  return make_directory(folder, error) && write_text(path, text, error);
}

/* The index names, for each command, its latest result and the inputs that it is good for. */
static char *folder_of(Compile *compile, GError **error) {
  g_autofree char *known = index_read(compile->store, compile->key);
  char *space = strchr(known, ' ');
  bool is_good = space && inputs_unchanged(compile->store, space + 1);
  compile->inputs = is_good ? g_strdup(space + 1) : NULL;
  g_autofree char *edition = is_good ? g_strndup(known, space - known) : g_uuid_string_random();
  char *key[] = {compile->key, edition, NULL};
  g_autofree char *folder =
      store_folder(compile->store, "objects", key, run_compiler, compile, error);
  g_autofree char *entry = folder ? g_strconcat(edition, " ", compile->inputs, NULL) : NULL;
  return folder && (g_str_equal(entry, known) ||
                    index_write(compile->store, compile->key, entry, error))
             ? g_steal_pointer(&folder)
             : NULL;
}

/* A makefile that does not list headers lets its objects fall behind them. So the index also names
 * the inputs that an object of the build had when it was new. */
static char *key_of_built_object(const Unit *unit) {
  g_autofree char *stamp = file_stamp(unit->object);
  return digest_of_texts((char *[]){unit->object, unit->compiler->identity, stamp, NULL});
}

static bool note_inputs_of_built_object(const Compile *compile, GError **error) {
  if (compile->bitcode || !compile->unit->object || compile->unit->is_remembered)
    return true;
  g_autofree char *key = key_of_built_object(compile->unit);
  g_autofree char *known = index_read(compile->store, key);
  return *known || index_write(compile->store, key, compile->inputs, error);
}

static bool built_object_is_current(Store *store, const Unit *unit) {
  g_autofree char *key = key_of_built_object(unit);
  g_autofree char *inputs = index_read(store, key);
  return *inputs && inputs_unchanged(store, inputs);
}

/* Takes `command`. */
static Object *object_new(const Unit *unit, GStrv command, const char *folder, const char *path,
                          GError **error) {
  Object object = {g_strdup(path), g_strdup(folder), digest_of_file(path, error),
                   g_strdup(unit->directory), command};
  Object *made = g_memdup2(&object, sizeof object);
  if (!made->digest)
    g_clear_pointer(&made, object_free);
  return made;
}

static void *load_object(void *data, GError **error) {
  Compile *compile = data;
  g_autofree char *folder = folder_of(compile, error);
  bool made = folder && note_inputs_of_built_object(compile, error);
  g_free(compile->inputs);
  if (!made)
    return NULL;
  g_autofree char *path = object_path(compile->unit, folder);
  return object_new(compile->unit, command_of(compile, folder), folder, path, error);
}

const Object *compile_bitcode(Store *store, const Unit *unit, const char *bitcode,
                              char *const *flags, GError **error) {
  Compile compile = {store, unit, bitcode, flags, NULL, NULL};
  g_autofree char *key = key_of(&compile);
  compile.key = key;
  return store_remember(store, key, load_object, &compile, object_free, error);
}

const Object *compile_source(Store *store, const Unit *unit, char *const *flags, GError **error) {
  return compile_bitcode(store, unit, NULL, flags, error);
}

char *compile_input_changed_after(Store *store, const Unit *unit, gint64 time) {
  g_autofree char *key = key_of(&(Compile){.store = store, .unit = unit});
  g_autofree char *known = index_read(store, key);
  const char *space = strchr(known, ' ');
  return space ? inputs_changed_after(store, space + 1, time) : NULL;
}

typedef struct {
  Store *store;
  const Unit *unit;
  const Object *first, *second;
} Join;

/* Flang has no -r of its own. */
static GStrv join_command(const Join *join, const char *folder) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_autofree char *object = object_path(join->unit, folder);
  g_strv_builder_add(words, join->unit->compiler->path);
  g_strv_builder_addv(words, (const char **)join->unit->flags);
  g_strv_builder_add_many(words, "-w", "-Wl,-r", "-no-pie", "-nostdlib", "-fno-lto", "-x", "none",
                          "-o", object, join->first->path, join->second->path, NULL);
  return g_strv_builder_end(words);
}

static bool run_join(const char *folder, void *data, GError **error) {
  const Join *join = data;
  g_auto(GStrv) command = join_command(join, folder);
  g_autofree char *object = object_path(join->unit, folder);
  g_auto(GStrv) shortcut =
      link_job_of(join->store, join->unit->compiler, join->unit->directory, command,
                  (char *[]){object, join->first->path, join->second->path, NULL});
  store_count(join->store, COST_LINKS);
  return run_tool(shortcut ? shortcut : command, join->unit->directory, NULL, NULL, error);
}

static void *load_joined(void *data, GError **error) {
  const Join *join = data;
  char *key[] = {join->first->path, join->second->path, NULL};
  g_autofree char *folder = store_folder(join->store, "objects", key, run_join, data, error);
  g_autofree char *path = folder ? object_path(join->unit, folder) : NULL;
  return path ? object_new(join->unit, join_command(join, folder), folder, path, error) : NULL;
}

const Object *compile_join(Store *store, const Unit *unit, const Object *first,
                           const Object *second, GError **error) {
  g_autofree char *key = g_strjoin(" ", "join", first->path, second->path, NULL);
  return store_remember(store, key, load_joined, &(Join){store, unit, first, second}, object_free,
                        error);
}

static void *load_built_object(void *data, GError **error) {
  const Compile *compile = data;
  g_autofree char *folder = g_path_get_dirname(compile->unit->object);
  return object_new(compile->unit, command_of(compile, folder), folder, compile->unit->object,
                    error);
}

const Object *compile_as_built(Store *store, const Unit *unit, GError **error) {
  if (!unit->object || (unit->is_remembered && !built_object_is_current(store, unit)))
    return compile_source(store, unit, NULL, error);
  Compile compile = {.store = store, .unit = unit};
  return store_remember(store, unit->object, load_built_object, &compile, object_free, error);
}

static void *load_json(void *path, GError **error) {
  return read_json(path, error);
}

json_t *object_json(Store *store, const Object *object, const char *name, GError **error) {
  g_autofree char *path = g_build_filename(object->folder, name, NULL);
  return store_remember(store, path, load_json, path, json_release, error);
}

bool object_is_for_lto(const Object *object) {
  bool optimized = false;
  for (char **flag = object->command; *flag; flag++)
    if (g_str_has_prefix(*flag, "-flto") || strcmp(*flag, "-fno-lto") == 0)
      optimized = g_str_has_prefix(*flag, "-flto");
  return optimized;
}

json_t *object_to_json(const Object *object) {
  return json_pack("{so so ss}", "directory", json_text(object->directory), "command",
                   json_texts(object->command), "object", object->digest);
}
