#include "records/results.h"

#include "records/record.h"
#include "records/seal.h"
#include "records/shrink.h"
#include "support/files.h"
#include "support/tree.h"
#include "variants/run_cache.h"

#include <unistd.h>

#define MARKER ".bmoa"

static bool exists_in(const char *directory, const char *name) {
  g_autofree char *path = g_build_filename(directory, name, NULL);
  return g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

static bool claim(const char *directory, GError **error) {
  static const char *const ours[] = {"records.jsonl", "restore.policy", "evidence", "cache"};
  for (size_t i = 0; i < G_N_ELEMENTS(ours); i++)
    if (exists_in(directory, ours[i]) && !exists_in(directory, MARKER))
      return fail(error, "%s already holds a '%s' that bmoa did not write; choose another --out",
                  directory, ours[i]);
  g_autofree char *marker = g_build_filename(directory, MARKER, NULL);
  return exists_in(directory, MARKER) ||
         (make_directory(directory, error) &&
          write_text(marker, "This folder holds results of bmoa.\n", error));
}

Results *results_open(const char *directory, GError **error) {
  g_autofree char *cache = g_build_filename(directory, "cache", NULL);
  Store *store = claim(directory, error) ? store_open(cache, error) : NULL;
  if (!store)
    return NULL;
  Results results = {.directory = g_canonicalize_filename(directory, NULL),
                     .store = store,
                     .cited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  return g_memdup2(&results, sizeof results);
}

void results_close(Results *results) {
  store_close(results->store);
  g_hash_table_unref(results->cited);
  g_mutex_clear(&results->mutex);
  g_free(results->directory);
  g_free(results);
}

typedef bool (*EvidenceMaker)(const char *path, const void *data, GError **error);

static json_t *cite(Results *results, const char *name, EvidenceMaker make, const void *data,
                    GError **error) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&results->mutex);
  if (!g_hash_table_contains(results->cited, name)) {
    g_autofree char *folder = g_build_filename(results->directory, "evidence", NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!make_directory(folder, error) || !make(path, data, error))
      return NULL;
    g_hash_table_add(results->cited, g_strdup(name));
  }
  return json_sprintf("evidence/%s", name);
}

static Visit link_entry(const char *path, const char *relative, const struct stat *status,
                        void *top, GError **error) {
  g_autofree char *twin = g_strconcat(top, relative, NULL);
  if ((S_ISDIR(status->st_mode) ? mkdir(twin, status->st_mode | S_IRWXU) : link(path, twin)) == 0)
    return VISIT_NEXT;
  fail_with_errno(error, "cannot create %s", twin);
  return VISIT_FAILED;
}

/* A run is linked from the cache, so that it costs no space and outlives the cache. */
static bool link_run(const char *path, const void *run_folder, GError **error) {
  g_autofree char *draft = g_strconcat(path, ".unfinished", NULL);
  return remove_tree(draft, error) && make_directory(draft, error) &&
         tree_walk(run_folder, link_entry, draft, error) && remove_tree(path, error) &&
         move_file(draft, path, error);
}

typedef struct {
  Store *store;
  const char *folder;
} SealOrder;

static void *load_seal(void *data, GError **error) {
  const SealOrder *order = data;
  return seal_of_evidence(order->folder, order->store, error);
}

json_t *results_cite_run(Results *results, const char *run_folder, GError **error) {
  const char *digest = store_remember(results->store, run_folder, load_seal,
                                      &(SealOrder){results->store, run_folder}, g_free, error);
  if (!digest)
    return NULL;
  g_autofree char *name = g_strconcat("run-", digest, NULL);
  return cite(results, name, link_run, run_folder, error);
}

json_t *results_cite_json(Results *results, const char *kind, const json_t *value, GError **error) {
  char *text = json_dumps(value, JSON_INDENT(1));
  g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
  return results_cite_bytes(results, kind, "json", bytes, error);
}

static bool make_bytes(const char *path, const void *bytes, GError **error) {
  return write_bytes(path, (GBytes *)bytes, error);
}

json_t *results_cite_bytes(Results *results, const char *kind, const char *extension, GBytes *bytes,
                           GError **error) {
  g_autofree char *digest = digest_of_bytes(bytes);
  g_autofree char *name = g_strdup_printf("%s-%s.%s", kind, digest, extension);
  return cite(results, name, make_bytes, bytes, error);
}

static bool prune_evidence(const Results *results, const char *folder, GError **error) {
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  for (const char *name; entries && (name = g_dir_read_name(entries));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!g_hash_table_contains(results->cited, name) &&
        g_regex_match_simple("^[a-z]+-[0-9a-f]{32}", name, 0, 0) && !remove_tree(path, error))
      return false;
  }
  return true;
}

bool results_publish(Results *results, const json_t *records, GError **error) {
  g_autoptr(GString) lines = g_string_new(NULL);
  for (size_t i = 0; i < json_array_size(records); i++) {
    json_t *record = json_array_get(records, i);
    g_autofree char *seal = seal_of_record(record, json_array_size(records));
    json_object_set_new(record, "seal", json_string(seal));
    g_autofree char *line = json_dumps(record, JSON_COMPACT);
    g_string_append_printf(lines, "%s\n", line);
  }
  g_autofree char *path = g_build_filename(results->directory, "records.jsonl", NULL);
  g_autofree char *evidence = g_build_filename(results->directory, "evidence", NULL);
  if (!write_text(path, lines->str, error) || !store_prune(results->store, error) ||
      !shrink_runs(results->store, evidence, results->cited, error) ||
      !prune_evidence(results, evidence, error))
    return false;
  run_cache_drop_unshared(results->store);
  return true;
}

static json_t *parse_record(const char *line, size_t length, GError **error) {
  json_error_t problem;
  g_autoptr(json_t) record = json_loadb(line, length, JSON_REJECT_DUPLICATES, &problem);
  json_int_t schema = json_integer_value(json_object_get(record, "schema"));
  if (!record)
    fail(error, "%s", problem.text);
  else if (schema < 1)
    fail(error, "this is no record of bmoa");
  else if (schema > RECORD_SCHEMA)
    fail(error, "a newer bmoa wrote this record (schema %d)", (int)schema);
  else
    return g_steal_pointer(&record);
  return NULL;
}

json_t *results_read(const char *directory, GError **error) {
  g_autofree char *path = g_build_filename(directory, "records.jsonl", NULL);
  g_autofree char *text = NULL;
  gsize size = 0;
  /* A crash of the machine can leave zeros in a file. */
  if (!g_file_get_contents(path, &text, &size, error) ||
      (strlen(text) != size && !fail(error, "%s is damaged: it holds a zero byte", path)))
    return NULL;
  g_autoptr(json_t) records = json_array();
  const char *line = skip_bom(text);
  for (int number = 1; *line; number++) {
    size_t length = strcspn(line, "\n");
    if (strspn(line, " \t\r") < length &&
        json_array_append_new(records, parse_record(line, length, error)) != 0) {
      g_prefix_error(error, "%s:%d: ", path, number);
      return NULL;
    }
    line += length + (line[length] != '\0');
  }
  return g_steal_pointer(&records);
}
