#include "variants/compile.h"

#include "support/files.h"
#include "support/install.h"
#include "support/process.h"
#include "variants/inputs.h"

typedef struct {
  Store *store;
  const Unit *unit;
  const char *bitcode; /* NULL: from source */
  char *const *flags;
  char *key;
} Job;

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

/* Fortran compilers cannot list the files that they read. */
static bool lists_inputs(const Job *job) {
  return !job->bitcode && job->unit->language != LANGUAGE_FORTRAN;
}

static GStrv command_of(const Job *job, const char *folder) {
  const Unit *unit = job->unit;
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add(words, unit->compiler->path);
  g_strv_builder_addv(words, (const char **)unit->flags);
  bool warns = false;
  for (char *const *flag = job->flags; flag && *flag; flag++) {
    warns |= g_str_equal(*flag, WITH_WARNINGS);
    if (g_str_equal(*flag, WITH_WARNINGS))
      continue;
    g_autoptr(GString) filled = g_string_new(*flag);
    g_string_replace(filled, OBJECT_FOLDER, folder, 0);
    g_strv_builder_add(words, filled->str);
  }
  /* Our flags may override or idle the user's, which -Werror must not turn into a failure. */
  if (!warns)
    g_strv_builder_add(words, "-w");
  if (lists_inputs(job)) {
    g_autofree char *rule = g_build_filename(folder, "inputs.d", NULL);
    g_autofree char *headers = install_path("include"); /* bmoa.h */
    g_strv_builder_add_many(words, "-MD", "-MT", "object", "-MF", rule, "-idirafter", headers,
                            NULL);
  }
  if (job->bitcode)
    g_strv_builder_add_many(words, "-x", "ir", NULL);
  else if (unit->language == LANGUAGE_FORTRAN) /* or its modules would go to the user's tree */
    g_strv_builder_add_many(words, "-J", folder, NULL);
  g_autofree char *object = object_path(unit, folder);
  g_strv_builder_add_many(words, "-c", job->bitcode ? job->bitcode : unit->source, "-o", object,
                          NULL);
  return g_strv_builder_end(words);
}

/* Flags such as -fpass-plugin=FILE name inputs that -MD does not list. */
static char *key_of(const Job *job) {
  g_auto(GStrv) command = command_of(job, OBJECT_FOLDER);
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add_many(words, job->unit->compiler->identity, job->unit->directory, NULL);
  for (char **word = command; *word; word++) {
    g_strv_builder_add(words, *word);
    const char *value = strchr(*word, '=');
    g_autofree char *path = value ? g_canonicalize_filename(value + 1, job->unit->directory) : NULL;
    g_autofree char *stamp = path ? file_stamp(path) : NULL;
    if (stamp)
      g_strv_builder_add(words, stamp);
  }
  static const char *const search_paths[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                             "CCC_OVERRIDE_OPTIONS"};
  for (size_t i = 0; i < G_N_ELEMENTS(search_paths); i++)
    g_strv_builder_add(words, g_getenv(search_paths[i]) ? g_getenv(search_paths[i]) : "");
  g_auto(GStrv) key = g_strv_builder_end(words);
  return digest_of_texts(key);
}

static bool run_compiler(const char *folder, void *data, GError **error) {
  const Job *job = data;
  g_auto(GStrv) command = command_of(job, folder);
  store_count(job->store, COST_COMPILES);
  return run_tool(command, job->unit->directory, NULL, NULL, error);
}

/* An index file per command names its latest result and the inputs that it is good for. */
static char *folder_from_source(Job *job, GError **error) {
  g_autofree char *index_folder = store_path(job->store, "index", NULL);
  g_autofree char *index_path = g_build_filename(index_folder, job->key, NULL);
  g_autoptr(json_t) index = read_json(index_path, NULL);
  const char *known = json_get_text(index, "edition");
  bool fresh = known && inputs_unchanged(job->store, job->unit, json_object_get(index, "inputs"));

  g_autofree char *edition = fresh ? g_strdup(known) : g_uuid_string_random();
  char *key[] = {job->key, edition, NULL};
  g_autofree char *folder = store_folder(job->store, "objects", key, run_compiler, job, error);
  if (!folder || fresh || !lists_inputs(job))
    return g_steal_pointer(&folder);

  g_autofree char *rule = g_build_filename(folder, "inputs.d", NULL);
  json_t *inputs = inputs_record(job->store, job->unit, rule, error);
  if (!inputs)
    return NULL;
  g_autoptr(json_t) entry = json_pack("{ss so}", "edition", edition, "inputs", inputs);
  if (!make_directory(index_folder, error) || !write_json(index_path, entry, error))
    return NULL;
  return g_steal_pointer(&folder);
}

static Object *object_new(const Job *job, const char *folder, const char *path, GError **error) {
  char *digest = digest_of_file(path, error);
  if (!digest)
    return NULL;
  Object object = {g_strdup(path), g_strdup(folder), digest, g_strdup(job->unit->directory),
                   command_of(job, folder)};
  return g_memdup2(&object, sizeof object);
}

static void *load_object(void *data, GError **error) {
  Job *job = data;
  char *key[] = {job->key, NULL};
  g_autofree char *folder = job->bitcode
                                ? store_folder(job->store, "objects", key, run_compiler, job, error)
                                : folder_from_source(job, error);
  if (!folder)
    return NULL;
  g_autofree char *path = object_path(job->unit, folder);
  return object_new(job, folder, path, error);
}

const Object *compile_bitcode(Store *store, const Unit *unit, const char *bitcode,
                              char *const *flags, GError **error) {
  Job job = {store, unit, bitcode, flags, NULL};
  g_autofree char *key = key_of(&job);
  job.key = key;
  return store_remember(store, key, load_object, &job, object_free, error);
}

const Object *compile_source(Store *store, const Unit *unit, char *const *flags, GError **error) {
  return compile_bitcode(store, unit, NULL, flags, error);
}

static void *load_built_object(void *data, GError **error) {
  const Job *job = data;
  g_autofree char *folder = g_path_get_dirname(job->unit->object);
  return object_new(job, folder, job->unit->object, error);
}

const Object *compile_as_built(Store *store, const Unit *unit, GError **error) {
  if (!unit->object || (unit->is_remembered && !inputs_predate_object(store, unit)))
    return compile_source(store, unit, NULL, error);
  Job job = {.store = store, .unit = unit};
  return store_remember(store, unit->object, load_built_object, &job, object_free, error);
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
