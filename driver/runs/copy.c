/* The copy's folder stands for "/". The root is copied into it. The folders on the way to the root
 * and to the products are made anew, and all else in them is a bridge: a link to the real thing. */
#include "runs/copy.h"

#include "runs/harvest.h"
#include "runs/surroundings.h"
#include "support/files.h"
#include "support/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <sys/inotify.h>
#include <unistd.h>

enum { MOST_FILES = 50000, MOST_MEBIBYTES = 1024, LARGEST_SCRIPT_BYTES = 1 << 20 };

typedef struct {
  char *name; /* the real, absolute path */
  struct stat status;
  char *stamp; /* of its copy, while that is untouched */
  bool is_bridge;
} Item;

struct Copy {
  const RunSetup *setup;
  char *folder;
  char *reason;
  GPtrArray *items; /* folders before what they hold */
  GHashTable *by_name;
  guint64 files, bytes; /* of the root */
  int watch;            /* inotify, on the user's products */
};

static void item_free(gpointer data) {
  Item *item = data;
  g_free(item->name);
  g_free(item->stamp);
  g_free(item);
}

static void add_item(Copy *copy, const char *path, const struct stat *status, bool is_bridge) {
  Item *item = g_memdup2(&(Item){g_strdup(path), *status, NULL, is_bridge}, sizeof *item);
  g_ptr_array_add(copy->items, item);
  g_hash_table_insert(copy->by_name, item->name, item);
}

static void add_bridges_in(Copy *copy, const char *folder) {
  g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
  for (const char *name; directory && (name = g_dir_read_name(directory));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    if (lstat(path, &status) == 0)
      add_item(copy, path, &status, !S_ISLNK(status.st_mode));
  }
}

/* `path` is real: no link lies on the way. */
static void open_way_to(Copy *copy, const char *path) {
  for (const char *end = path; (end = strchr(end + 1, '/'));) {
    g_autofree char *folder = g_strndup(path, (gsize)(end - path));
    Item *item = g_hash_table_lookup(copy->by_name, folder);
    if (!item || !item->is_bridge)
      continue;
    g_autofree char *bridge = copy_path(copy, folder);
    unlink(bridge);
    item->is_bridge = false;
    if (strcmp(folder, copy->setup->root) != 0)
      add_bridges_in(copy, folder);
  }
}

static Visit list_item(const char *path, const char *relative G_GNUC_UNUSED,
                       const struct stat *status, void *data, GError **error) {
  Copy *copy = data;
  mode_t mode = status->st_mode;
  if (is_ours(copy->setup, path) || g_str_has_suffix(path, "/.git"))
    return VISIT_SKIP_FOLDER;
  if (!S_ISLNK(mode) && (!(S_ISDIR(mode) || S_ISREG(mode)) || access(path, R_OK) != 0))
    return VISIT_SKIP_FOLDER;
  add_item(copy, path, status, false);
  copy->files++;
  copy->bytes += (guint64)status->st_size;
  if (copy->files <= MOST_FILES && copy->bytes >> 20 < MOST_MEBIBYTES)
    return VISIT_NEXT;
  fail(error,
       "runs need a copy of %s, because %s, but it holds more than %d files or %d MiB; start "
       "from a smaller folder",
       copy->setup->root, copy->reason, MOST_FILES, MOST_MEBIBYTES);
  return VISIT_FAILED;
}

Copy *copy_new(const RunSetup *setup, const char *folder, const char *reason, GError **error) {
  Copy *copy = g_new(Copy, 1);
  *copy = (Copy){.setup = setup,
                 .folder = g_strdup(folder),
                 .reason = g_strdup(reason),
                 .items = g_ptr_array_new_with_free_func(item_free),
                 .by_name = g_hash_table_new(g_str_hash, g_str_equal),
                 .watch = -1};
  g_autofree char *in_root = g_strconcat(setup->root, "/", NULL);
  add_bridges_in(copy, "/");
  open_way_to(copy, in_root);
  if (!tree_walk(setup->root, list_item, copy, error))
    g_clear_pointer(&copy, copy_free);
  return copy;
}

void copy_free(Copy *copy) {
  if (copy->watch >= 0)
    close(copy->watch);
  g_hash_table_unref(copy->by_name);
  g_ptr_array_unref(copy->items);
  g_free(copy->reason);
  g_free(copy->folder);
  g_free(copy);
}

char *copy_path(const Copy *copy, const char *path) {
  return g_strconcat(copy->folder, path, NULL);
}

/* With the links among its folders resolved, as far as those exist. */
static char *real_place(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *real = realpath(folder, NULL);
  if (!real)
    real = real_place(folder);
  return g_build_filename(real, strrchr(path, '/'), NULL);
}

char *copy_product_path(const Copy *copy, const char *product) {
  g_autofree char *real = real_place(product);
  return copy_path(copy, real);
}

static bool is_name_character(char character) {
  return g_ascii_isalnum(character) || (character && strchr("_-.+", character)) || character & 0x80;
}

static bool starts_with_path(const char *text, const char *path) {
  size_t length = strlen(path);
  return strncmp(text, path, length) == 0 && !is_name_character(text[length]);
}

static bool starts_with_copied_path(const Copy *copy, const char *text, GHashTable *replacements) {
  GHashTableIter products;
  g_hash_table_iter_init(&products, replacements);
  for (gpointer product; g_hash_table_iter_next(&products, &product, NULL);)
    if (starts_with_path(text, product))
      return true;
  return starts_with_path(text, copy->setup->root);
}

char *copy_translate(const Copy *copy, const char *text, GHashTable *replacements) {
  GString *translated = g_string_new(NULL);
  for (const char *at = text; *at; at++) {
    if (*at == '/' && (at == text || !is_name_character(at[-1])) &&
        starts_with_copied_path(copy, at, replacements))
      g_string_append(translated, copy->folder);
    g_string_append_c(translated, *at);
  }
  return g_string_free(translated, FALSE);
}

static bool restore_link(const Copy *copy, const Item *item, const char *to, GError **error) {
  g_autofree char *text =
      item->is_bridge ? g_strdup(item->name) : g_file_read_link(item->name, NULL);
  if (!text)
    return true;
  g_autofree char *target =
      *text == '/' && !item->is_bridge ? copy_path(copy, text) : g_strdup(text);
  g_autofree char *present = g_file_read_link(to, NULL);
  if (g_strcmp0(present, target) == 0)
    return true;
  unlink(to);
  return symlink(target, to) == 0 || fail(error, "cannot create %s: %s", to, g_strerror(errno));
}

/* Scripts, test lists and input decks name the root by its absolute path. */
static char *translated_text(const Copy *copy, const Item *item, GHashTable *replacements) {
  g_autofree char *text = NULL;
  gsize size = 0;
  if (item->status.st_size > LARGEST_SCRIPT_BYTES ||
      !g_file_get_contents(item->name, &text, &size, NULL) || strlen(text) != size)
    return NULL;
  g_autofree char *translated = copy_translate(copy, text, replacements);
  return strlen(translated) == size ? NULL : g_steal_pointer(&translated);
}

static bool restore_file(const Copy *copy, Item *item, const char *to, GHashTable *replacements,
                         GError **error) {
  g_autofree char *text = translated_text(copy, item, replacements);
  g_autoptr(GFile) source = g_file_new_for_path(item->name);
  g_autoptr(GFile) target = g_file_new_for_path(to);
  unlink(to);
  if (text ? !write_draft(to, text, -1, S_IRUSR | S_IWUSR, error)
           : !g_file_copy(source, target, G_FILE_COPY_NONE, NULL, NULL, NULL, error))
    return false;
  chmod(to, item->status.st_mode & ACCESSPERMS);
  utimensat(AT_FDCWD, to, (struct timespec[]){item->status.st_atim, item->status.st_mtim}, 0);
  g_free(item->stamp);
  item->stamp = file_stamp(to);
  return true;
}

static bool is_untouched(const Item *item, const char *path) {
  g_autofree char *stamp = file_stamp(path);
  return item && stamp && g_strcmp0(stamp, item->stamp) == 0;
}

static mode_t type_in_copy(const Item *item) {
  return item->is_bridge ? S_IFLNK : item->status.st_mode & S_IFMT;
}

static bool restore(const Copy *copy, Item *item, GHashTable *replacements, GError **error) {
  g_autofree char *to = copy_path(copy, item->name);
  if (g_hash_table_contains(replacements, item->name))
    return true;
  if (type_in_copy(item) == S_IFDIR)
    return make_directory(to, error);
  if (type_in_copy(item) == S_IFLNK)
    return restore_link(copy, item, to, error);
  return is_untouched(item, to) || restore_file(copy, item, to, replacements, error);
}

static bool watch_products(Copy *copy, GHashTable *replacements, GError **error) {
  if (copy->watch >= 0)
    close(copy->watch);
  copy->watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  GHashTableIter products;
  g_hash_table_iter_init(&products, replacements);
  for (gpointer product; g_hash_table_iter_next(&products, &product, NULL);)
    if (inotify_add_watch(copy->watch, product, IN_OPEN) < 0 && errno != ENOENT)
      return fail(error, "cannot watch %s: %s", (char *)product, g_strerror(errno));
  return true;
}

bool copy_prepare(Copy *copy, GHashTable *replacements, GError **error) {
  g_autoptr(GList) products = g_hash_table_get_keys(replacements);
  for (const GList *product = products; product; product = product->next) {
    g_autofree char *real = real_place(product->data);
    open_way_to(copy, real);
  }
  if (!make_directory(copy->folder, error))
    return false;
  for (guint index = 0; index < copy->items->len; index++)
    if (!restore(copy, copy->items->pdata[index], replacements, error))
      return false;
  return watch_products(copy, replacements, error);
}

typedef struct {
  const Copy *copy;
  GHashTable *variants;
  const char *result;
  GPtrArray *leftovers;
} Sweep;

static Visit sweep(const char *path, const char *name, const struct stat *status, void *data,
                   GError **error) {
  Sweep *state = data;
  const Item *item = g_hash_table_lookup(state->copy->by_name, name);
  if (S_ISREG(status->st_mode) && !g_hash_table_contains(state->variants, path)) {
    bool is_done = is_untouched(item, path) ||
                   harvest_file(path, name, state->copy->setup->root, state->result, error);
    return is_done ? VISIT_NEXT : VISIT_FAILED;
  }
  if (!item || type_in_copy(item) != (status->st_mode & S_IFMT))
    g_ptr_array_add(state->leftovers, g_strdup(path));
  return VISIT_NEXT;
}

bool copy_take_files(Copy *copy, GHashTable *variants, const char *result, GError **error) {
  g_autoptr(GPtrArray) leftovers = g_ptr_array_new_with_free_func(g_free);
  bool swept = tree_walk(copy->folder, sweep, &(Sweep){copy, variants, result, leftovers}, error);
  for (guint index = 0; swept && index < leftovers->len; index++)
    swept = remove_run_tree(leftovers->pdata[index], error);
  struct inotify_event event;
  if (swept && read(copy->watch, &event, sizeof event) > 0)
    return fail(error,
                "the command used your own program or library in place of the variant. It runs "
                "in a copy of %s, because %s, so it must name them by relative paths",
                copy->setup->root, copy->reason);
  return swept;
}

void copy_discard(Copy *copy) {
  remove_run_tree(copy->folder, NULL);
}
