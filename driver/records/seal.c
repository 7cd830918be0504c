#include "records/seal.h"

#include "support/files.h"
#include "support/tree.h"
#include "variants/run_cache.h"

char *seal_of_record(const json_t *record, size_t record_count) {
  g_autoptr(json_t) copy = json_copy((json_t *)record);
  json_object_set_new(copy, "seal", json_integer((json_int_t)record_count));
  g_autofree char *text = json_dumps(copy, JSON_COMPACT | JSON_SORT_KEYS);
  return digest_of_texts((char *[]){text, NULL});
}

typedef struct {
  GStrvBuilder *words;
  Store *store;
} Listing;

static Visit add_file(const char *path, const char *relative, const struct stat *status, void *data,
                      GError **error) {
  const Listing *listing = data;
  if (!S_ISREG(status->st_mode))
    return VISIT_NEXT;
  g_autofree char *digest =
      listing->store ? g_strdup(run_cache_file_digest(listing->store, path, status, error))
                     : digest_of_file(path, error);
  g_strv_builder_add_many(listing->words, relative, digest, NULL);
  return digest ? VISIT_NEXT : VISIT_FAILED;
}

char *seal_of_evidence(const char *path, Store *store, GError **error) {
  if (!g_file_test(path, G_FILE_TEST_IS_DIR))
    return digest_of_file(path, error);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (!tree_walk(path, add_file, &(Listing){builder, store}, error))
    return NULL;
  g_auto(GStrv) words = g_strv_builder_end(builder);
  return digest_of_texts(words);
}
