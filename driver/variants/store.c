#include "variants/store.h"

#include "support/files.h"
#include "support/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
  GMutex mutex; /* held while the value is loaded */
  void *value;
  GDestroyNotify free_value;
} Memo;

struct Store {
  char *directory;
  int lock;
  bool is_locked;
  GMutex mutex; /* guards `memos` */
  GHashTable *memos;
  GAsyncQueue *used; /* of paths */
  atomic_uint cost[COST_KINDS];
};

static void memo_free(gpointer data) {
  Memo *memo = data;
  if (memo->value)
    memo->free_value(memo->value);
  g_mutex_clear(&memo->mutex);
  g_free(memo);
}

char *store_path(const Store *store, const char *kind, const char *name) {
  char *path = g_build_filename(store->directory, kind, name, NULL);
  if (name)
    g_async_queue_push(store->used, g_strdup(path));
  return path;
}

char *store_scratch_path(const Store *store, const char *name) {
  return g_build_filename(store->directory, "unfinished", name, NULL);
}

/* A fresh name, which no child of a killed analysis can still be writing to. */
static char *fresh_scratch_path(const Store *store) {
  g_autofree char *unique = g_uuid_string_random();
  return store_scratch_path(store, unique);
}

bool store_remove(Store *store, const char *path, GError **error) {
  g_autofree char *doomed = fresh_scratch_path(store);
  return move_file(path, doomed, error) && remove_tree(doomed, error);
}

static bool prune_kind(Store *store, const char *folder, GHashTable *used, GError **error) {
  g_auto(GStrv) names = folder_names(folder);
  for (char **name = names; *name; name++) {
    g_autofree char *path = g_build_filename(folder, *name, NULL);
    if (is_digest(*name) && !g_hash_table_contains(used, path) && !store_remove(store, path, error))
      return false;
  }
  return true;
}

bool store_prune(Store *store, GError **error) {
  g_autoptr(GHashTable) used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (char *path; (path = g_async_queue_try_pop(store->used));) {
    g_hash_table_add(kinds, g_path_get_dirname(path));
    g_hash_table_add(used, path);
  }
  g_autoptr(GList) folders = g_hash_table_get_keys(kinds);
  for (const GList *folder = folders; folder; folder = folder->next)
    if (!prune_kind(store, folder->data, used, error))
      return false;
  return true;
}

/* A record lock, unlike flock, is not inherited by children that outlive us. */
static bool take_lock(Store *store, GError **error) {
  g_autofree char *path = store_path(store, "lock", NULL);
  store->lock = open(path, O_CREAT | O_RDWR | O_CLOEXEC, 0666);
  if (store->lock < 0)
    return fail_with_errno(error, "cannot write %s", path);
  store->is_locked = lockf(store->lock, F_TLOCK, 0) == 0;
  if (store->is_locked)
    return true;
  if (errno == EAGAIN || errno == EACCES)
    return fail(error, "another bmoa is using %s; wait for it, or choose another folder",
                store->directory);
  return fail(error, "cannot lock %s: %s", path, g_strerror(errno));
}

Store *store_open(const char *directory, GError **error) {
  g_autoptr(Store) store = g_new0(Store, 1);
  store->directory = g_canonicalize_filename(directory, NULL);
  store->lock = -1;
  store->memos = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, memo_free);
  store->used = g_async_queue_new_full(g_free);
  g_autofree char *unfinished = store_scratch_path(store, NULL);
  g_autofree char *ignore = store_path(store, ".gitignore", NULL);
  g_autofree char *tag = store_path(store, "CACHEDIR.TAG", NULL);
  if (!make_directory(directory, error) || !take_lock(store, error) ||
      !remove_tree(unfinished, error) || !write_text(ignore, "*\n", error) ||
      !write_text(tag, "Signature: 8a477f597d28d172789f06886806bc55\n", error))
    return NULL;
  return g_steal_pointer(&store);
}

void store_close(Store *store) {
  g_autofree char *unfinished = store_scratch_path(store, NULL);
  if (store->is_locked)
    remove_tree(unfinished, NULL);
  if (store->lock >= 0)
    close(store->lock);
  g_async_queue_unref(store->used);
  g_hash_table_unref(store->memos);
  g_mutex_clear(&store->mutex);
  g_free(store->directory);
  g_free(store);
}

void *store_remember(Store *store, const char *key, StoreLoader load, void *data,
                     GDestroyNotify free_value, GError **error) {
  g_mutex_lock(&store->mutex);
  Memo *memo = g_hash_table_lookup(store->memos, key);
  if (!memo) {
    memo = g_new0(Memo, 1);
    memo->free_value = free_value;
    g_hash_table_insert(store->memos, g_strdup(key), memo);
  }
  g_mutex_unlock(&store->mutex);

  g_mutex_lock(&memo->mutex);
  if (!memo->value)
    memo->value = load(data, error);
  void *value = memo->value;
  g_mutex_unlock(&memo->mutex);
  return value;
}

typedef struct {
  Store *store;
  const char *kind, *name;
  StoreMaker make;
  void *data;
} FolderOrder;

static void *make_folder(void *data, GError **error) {
  const FolderOrder *order = data;
  g_autofree char *path = store_path(order->store, order->kind, order->name);
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    return g_steal_pointer(&path);

  g_autofree char *draft = fresh_scratch_path(order->store);
  g_autofree char *parent = g_path_get_dirname(path);
  bool made = make_directory(parent, error) && make_directory(draft, error) &&
              order->make(draft, order->data, error) &&
              (rename(draft, path) == 0 || fail_with_errno(error, "cannot create %s", path));
  if (made)
    return g_steal_pointer(&path);
  remove_tree(draft, NULL);
  return NULL;
}

char *store_folder(Store *store, const char *kind, char *const *key, StoreMaker make, void *data,
                   GError **error) {
  g_autofree char *name = digest_of_texts(key);
  g_autofree char *memo = g_strconcat("folder ", kind, name, NULL);
  FolderOrder order = {store, kind, name, make, data};
  return g_strdup(store_remember(store, memo, make_folder, &order, g_free, error));
}

static bool write_named_text(const char *directory, void *data, GError **error) {
  char **name_and_text = data;
  g_autofree char *path = g_build_filename(directory, name_and_text[0], NULL);
  return write_text(path, name_and_text[1], error);
}

char *store_text(Store *store, const char *name, const char *text, GError **error) {
  char *key[] = {(char *)name, (char *)text, NULL};
  g_autofree char *folder = store_folder(store, "texts", key, write_named_text, key, error);
  return folder ? g_build_filename(folder, name, NULL) : NULL;
}

static void *load_digest(void *path, GError **error) {
  return digest_of_file(path, error);
}

const char *store_file_digest(Store *store, const char *path, GError **error) {
  g_autofree char *key = g_strconcat("digest ", path, NULL);
  return store_remember(store, key, load_digest, (char *)path, g_free, error);
}

void store_count(Store *store, CostKind kind) {
  store->cost[kind]++;
}

json_t *store_cost(const Store *store) {
  return json_pack("{si si si}", "compiles", (int)store->cost[COST_COMPILES], "links",
                   (int)store->cost[COST_LINKS], "runs", (int)store->cost[COST_RUNS]);
}
