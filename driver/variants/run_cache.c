#include "variants/run_cache.h"

#include "packs/share.h"
#include "support/files.h"

#define POOL "shared-files"

typedef struct {
  Store *store;
  StoreMaker make;
  void *data;
} Maker;

static bool make_and_share(const char *folder, void *data, GError **error) {
  const Maker *maker = data;
  if (!maker->make(folder, maker->data, error))
    return false;
  g_autofree char *pool = store_path(maker->store, POOL, NULL);
  share_files(folder, pool);
  return true;
}

char *run_cache_folder(Store *store, char *const *key, StoreMaker make, void *data,
                       GError **error) {
  g_autofree char *folder =
      store_folder(store, RUN_CACHE_KIND, key, make_and_share, &(Maker){store, make, data}, error);
  return folder ? packed_run_open(run_cache_packs(store), folder, error) : NULL;
}

static void *load_source(void *store, GError **error G_GNUC_UNUSED) {
  PackSource source = {store_path(store, "packs", NULL), store_scratch_path(store, "unpacked")};
  return g_memdup2(&source, sizeof source);
}

static void source_free(gpointer data) {
  PackSource *source = data;
  g_free(source->packs);
  g_free(source->scratch);
  g_free(source);
}

const PackSource *run_cache_packs(Store *store) {
  return store_remember(store, "packs", load_source, store, source_free, NULL);
}

static void *load_digest(void *path, GError **error) {
  return digest_of_file(path, error);
}

const char *run_cache_file_digest(Store *store, const char *path, const struct stat *status,
                                  GError **error) {
  g_autofree char *key =
      g_strdup_printf("inode %lu %ld %ld.%ld", (unsigned long)status->st_ino, (long)status->st_size,
                      (long)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
  return store_remember(store, key, load_digest, (char *)path, g_free, error);
}

void run_cache_drop_unshared(Store *store) {
  g_autofree char *pool = store_path(store, POOL, NULL);
  share_drop_unused(pool);
}
