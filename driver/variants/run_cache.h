/* The store's runs. Equal files are shared between them, and large ones may have been packed. */
#pragma once

#include "packs/packed_run.h"
#include "variants/store.h"

#include <sys/stat.h>

#define RUN_CACHE_KIND "runs"

/* Like store_folder, but the folder that it returns is always a plain one. */
char *run_cache_folder(Store *store, char *const *key, StoreMaker make, void *data, GError **error);

/* Its scratch lasts until the store is closed. The store owns it. */
const PackSource *run_cache_packs(Store *store);
/* The digest of a run's file, which is read once however many runs share it. */
const char *run_cache_file_digest(Store *store, const char *path, const struct stat *status,
                                  GError **error);
/* After runs or their files have been removed. */
void run_cache_drop_unshared(Store *store);
