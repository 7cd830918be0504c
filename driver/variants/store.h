/* A cache of folders, each made once from its key. Safe to use from several threads. */
#pragma once

#include "support/base.h"

typedef struct Store Store;

/* One process at a time: fails if another has the store open. */
Store *store_open(const char *directory, GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

/* An absolute path inside the store. To ask for it is to use it, as store_prune sees it. */
char *store_path(const Store *store, const char *kind, const char *name);
/* A path for something that goes when the store is closed. */
char *store_scratch_path(const Store *store, const char *name);

/* Removes an entry, at once as far as a later analysis can tell. */
bool store_remove(Store *store, const char *path, GError **error);
/* Removes the entries that are named by a digest and have not been used since store_open. A kind
 * that was only asked for as a whole is its user's to tend. */
bool store_prune(Store *store, GError **error);

typedef bool (*StoreMaker)(const char *directory, void *data, GError **error);

/* The folder for `key`, which `make` fills unless it is there already. It appears whole or not at
 * all, and never changes afterwards. */
char *store_folder(Store *store, const char *kind, char *const *key, StoreMaker make, void *data,
                   GError **error);

/* Whether a folder could not be made for lack of space. */
bool store_met_full_disk(const Store *store);

/* The path of a file named `name` that holds `text`. Equal texts get equal paths. */
char *store_text(Store *store, const char *name, const char *text, GError **error);

typedef void *(*StoreLoader)(void *data, GError **error);

/* What `load` returned for `key`, asked once while the store is open. The store owns the value,
 * unless `free_value` is NULL. */
void *store_remember(Store *store, const char *key, StoreLoader load, void *data,
                     GDestroyNotify free_value, GError **error);

/* digest_of_file, asked once while the store is open. */
const char *store_file_digest(Store *store, const char *path, GError **error);

/* The work that was really done, not found in the store. */
typedef enum { COST_COMPILES, COST_LINKS, COST_RUNS, COST_KINDS } CostKind;
void store_count(Store *store, CostKind kind);
/* {"compiles", "links", "runs"} */
json_t *store_cost(const Store *store);
