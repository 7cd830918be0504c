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
  atomic_bool met_full_disk;
};

static void memo_free(gpointer data) {
  Memo *memo = data;
  if (memo->value && memo->free_value)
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
  return fail_with_errno(error, "cannot lock %s", path);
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

/* A tool tells of a full disk only in words, and takes back what it has written. */
static void blame_disk_if_full(const char *draft, GError **error) {
  enum { ROOM_FOR_ANY_OBJECT = 16 << 20 };
  g_autofree char *path = g_build_filename(draft, "room", NULL);
  int file = open(path, O_CREAT | O_WRONLY | O_CLOEXEC, 0600);
  if (file >= 0) {
    int result = posix_fallocate(file, 0, ROOM_FOR_ANY_OBJECT);
    close(file);
    errno = result;
  }
  if (errno != ENOSPC && errno != EDQUOT)
    return;
  g_autoptr(GError) of_tool = g_steal_pointer(error);
  fail_with_errno(error, "%s\ncannot write more to %s", of_tool->message, draft);
}

static void *make_folder(void *data, GError **error) {
  const FolderOrder *order = data;
  g_autofree char *path = store_path(order->store, order->kind, order->name);
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    return g_steal_pointer(&path);

  g_autofree char *draft = fresh_scratch_path(order->store);
  g_autofree char *parent = g_path_get_dirname(path);
  GError *problem = NULL;
  if (make_directory(parent, &problem) && make_directory(draft, &problem) &&
      order->make(draft, order->data, &problem) &&
      (rename(draft, path) == 0 || fail_with_errno(&problem, "cannot create %s", path)))
    return g_steal_pointer(&path);
  if (error_is(problem, ERROR_TOOL))
    blame_disk_if_full(draft, &problem);
  if (error_is(problem, ERROR_DISK_FULL))
    order->store->met_full_disk = true;
  g_propagate_error(error, problem);
  remove_tree(draft, NULL);
  return NULL;
}

bool store_met_full_disk(const Store *store) {
  return store->met_full_disk;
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
