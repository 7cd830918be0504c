#include "variants/store.h"

#include "support/files.h"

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
  GMutex mutex; /* guards `memos` */
  GHashTable *memos;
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
  return g_build_filename(store->directory, kind, name, NULL);
}

/* A record lock, unlike flock, is not inherited by children that outlive us. */
static bool take_lock(Store *store, GError **error) {
  g_autofree char *path = store_path(store, "lock", NULL);
  store->lock = open(path, O_CREAT | O_RDWR | O_CLOEXEC, 0666);
  if (store->lock < 0)
    return fail(error, "cannot write %s: %s", path, g_strerror(errno));
  if (lockf(store->lock, F_TLOCK, 0) == 0)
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
  g_autofree char *unfinished = store_path(store, "unfinished", NULL);
  g_autofree char *ignore = store_path(store, ".gitignore", NULL);
  g_autofree char *tag = store_path(store, "CACHEDIR.TAG", NULL);
  if (!make_directory(directory, error) || !take_lock(store, error) ||
      !remove_tree(unfinished, error) || !write_text(ignore, "*\n", error) ||
      !write_text(tag, "Signature: 8a477f597d28d172789f06886806bc55\n", error))
    return NULL;
  return g_steal_pointer(&store);
}

void store_close(Store *store) {
  if (store->lock >= 0)
    close(store->lock);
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

  /* A fresh name, which no child of a killed analysis can still be writing to. */
  g_autofree char *unique = g_uuid_string_random();
  g_autofree char *draft = store_path(order->store, "unfinished", unique);
  g_autofree char *parent = g_path_get_dirname(path);
  bool made =
      make_directory(parent, error) && make_directory(draft, error) &&
      order->make(draft, order->data, error) &&
      (rename(draft, path) == 0 || fail(error, "cannot create %s: %s", path, g_strerror(errno)));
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
