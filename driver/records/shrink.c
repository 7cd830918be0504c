#include "records/shrink.h"

#include "packs/pack.h"
#include "support/files.h"
#include "support/tree.h"
#include "variants/run_cache.h"

enum { ROOM_IN_OUTPUTS = 4, LEAST_ROOM = 48 << 20, MOST_CANDIDATES = 16 };

typedef struct {
  char *path, *relative;
  struct stat status;
  const char *digest; /* once it has a pack */
} LargeFile;

typedef struct {
  char *folder;
  bool is_cited, is_packed, is_dropped;
  GArray *files;      /* of LargeFile, in the folder or its twin */
  guint values_files; /* they come first, as they may be the bases of the others */
  guint64 output_bytes;
} StoredRun;

typedef struct {
  Store *store;
  const char *packs;
  GHashTable *kept;       /* the digests that have their packs */
  GHashTable *by_inode;   /* the same, by the inodes of their files */
  GHashTable *candidates; /* a kind of file -> GArray of PlainFile: the bases for the next */
  guint64 spent, room;
} Packer;

static void large_file_clear(gpointer data) {
  LargeFile *file = data;
  g_free(file->path);
  g_free(file->relative);
}

static void stored_run_clear(gpointer data) {
  StoredRun *run = data;
  g_free(run->folder);
  g_array_unref(run->files);
}

static bool is_values_file(const char *relative) {
  return path_is_within(relative, "/values");
}

static Visit note_file(const char *path, const char *relative, const struct stat *status,
                       void *data, GError **error G_GNUC_UNUSED) {
  StoredRun *run = data;
  if (!S_ISREG(status->st_mode))
    return VISIT_NEXT;
  if (!is_values_file(relative))
    run->output_bytes += (guint64)status->st_size;
  LargeFile file = {.status = *status};
  if (status->st_size >= LARGE_FILE_BYTES) {
    file.path = g_strdup(path);
    file.relative = g_strdup(relative);
    g_array_insert_val(run->files, is_values_file(relative) ? run->values_files++ : run->files->len,
                       file);
  }
  return VISIT_NEXT;
}

/* `cited` is NULL for the cache. */
static bool add_runs(Store *store, const char *parent, GHashTable *cited, GArray *runs,
                     GError **error) {
  g_auto(GStrv) names = folder_names(parent);
  for (char **name = names; *name; name++) {
    if (cited && !(g_str_has_prefix(*name, "run-") && g_hash_table_contains(cited, *name)))
      continue;
    g_autofree char *folder = g_build_filename(parent, *name, NULL);
    g_autofree char *plain = packed_run_open(run_cache_packs(store), folder, error);
    if (!plain)
      return false;
    StoredRun run = {.is_cited = cited != NULL,
                     .is_packed = run_is_packed(folder),
                     .files = g_array_new(FALSE, FALSE, sizeof(LargeFile))};
    run.folder = g_steal_pointer(&folder);
    g_array_set_clear_func(run.files, large_file_clear);
    tree_walk(plain, note_file, &run, NULL);
    g_array_append_val(runs, run);
  }
  return true;
}

static gpointer inode_of(const LargeFile *file) {
  return GSIZE_TO_POINTER(file->status.st_ino);
}

static guint64 room_for(const GArray *runs) {
  guint64 room = LEAST_ROOM;
  FOR_EACH (StoredRun, run, runs)
    if (run->is_cited)
      room = MAX(room, ROOM_IN_OUTPUTS * run->output_bytes);
  return room;
}

static bool fit_as_they_are(const GArray *runs, guint64 room) {
  g_autoptr(GHashTable) inodes = g_hash_table_new(NULL, NULL);
  guint64 bytes = 0;
  FOR_EACH (StoredRun, run, runs) {
    if (run->is_packed)
      return false;
    FOR_EACH (LargeFile, file, run->files)
      if (g_hash_table_add(inodes, inode_of(file)))
        bytes += (guint64)file->status.st_size;
  }
  return bytes <= room;
}

/* Values files have random names, but those that are alike have one size. */
static GArray *candidates_for(Packer *packer, const LargeFile *file) {
  g_autofree char *kind = is_values_file(file->relative)
                              ? g_strdup_printf("%ld", (long)file->status.st_size)
                              : g_strdup(file->relative);
  GArray *candidates = g_hash_table_lookup(packer->candidates, kind);
  if (!candidates) {
    candidates = g_array_new(FALSE, FALSE, sizeof(PlainFile));
    g_hash_table_insert(packer->candidates, g_steal_pointer(&kind), candidates);
  }
  return candidates;
}

static bool write_pack(const char *pack, const StoredRun *run, const LargeFile *file,
                       const GArray *alike, GError **error) {
  g_autoptr(GArray) candidates = g_array_copy((GArray *)alike);
  for (guint i = 0; !is_values_file(file->relative) && i < MIN(run->values_files, MOST_CANDIDATES);
       i++) {
    const LargeFile *values = &g_array_index(run->files, LargeFile, i);
    g_array_append_vals(candidates, &(PlainFile){values->path, values->digest}, 1);
  }
  return pack_write(pack, file->path, (PlainFile *)candidates->data, candidates->len, error);
}

/* A pack of an earlier analysis will do if it needs no base that would be kept only for it. */
static bool pack_file(Packer *packer, const StoredRun *run, const LargeFile *file, GError **error) {
  const char *digest = file->digest;
  g_autofree char *pack = pack_path(packer->packs, digest);
  g_autofree char *base = pack_read_base(pack, NULL);
  GArray *candidates = candidates_for(packer, file);
  if (!(base && (!*base || g_hash_table_contains(packer->kept, base))) &&
      !write_pack(pack, run, file, candidates, error))
    return false;
  if (candidates->len < MOST_CANDIDATES)
    g_array_append_vals(candidates, &(PlainFile){file->path, digest}, 1);
  g_hash_table_add(packer->kept, (gpointer)digest);
  struct stat status = {0};
  stat(pack, &status);
  packer->spent += (guint64)status.st_size;
  return true;
}

static void *load_known_digest(void *digest, GError **error G_GNUC_UNUSED) {
  return g_strdup(digest);
}

static const char *digest_of(const Packer *packer, const StoredRun *run, const LargeFile *file,
                             GError **error) {
  g_autofree char *known = run->is_packed ? packed_run_digest(run->folder, file->relative) : NULL;
  return known && is_digest(known)
             ? store_remember(packer->store, known, load_known_digest, known, g_free, error)
             : run_cache_file_digest(packer->store, file->path, &file->status, error);
}

/* A run that is not cited is dropped at the first file that there is no room for. */
static bool pack_run(Packer *packer, StoredRun *run, GError **error) {
  FOR_EACH (LargeFile, file, run->files) {
    file->digest = g_hash_table_lookup(packer->by_inode, inode_of(file));
    if (file->digest)
      continue;
    run->is_dropped = !run->is_cited && packer->spent > packer->room;
    if (run->is_dropped)
      return true;
    file->digest = digest_of(packer, run, file, error);
    if (!file->digest || (!g_hash_table_contains(packer->kept, file->digest) &&
                          !pack_file(packer, run, file, error)))
      return false;
    run->is_dropped = !run->is_cited && packer->spent > packer->room;
    if (run->is_dropped) {
      g_hash_table_remove(packer->kept, file->digest);
      return true;
    }
    g_hash_table_insert(packer->by_inode, inode_of(file), (gpointer)file->digest);
  }
  return true;
}

static bool cite_packs(const Packer *packer, const StoredRun *run, const char *evidence,
                       GHashTable *cited, GError **error) {
  FOR_EACH (LargeFile, file, run->files) {
    g_autofree char *from = pack_path(packer->packs, file->digest);
    g_autofree char *to = pack_path(evidence, file->digest);
    if (g_hash_table_add(cited, g_path_get_basename(to)) && !replace_with_link(from, to, error))
      return false;
  }
  return true;
}

static bool replace_files(const StoredRun *run, GError **error) {
  FOR_EACH (LargeFile, file, run->files)
    if (!packed_run_replace(run->folder, file->relative, file->digest, error))
      return false;
  return true;
}

static bool drop_other_packs(const Packer *packer, GError **error) {
  g_auto(GStrv) names = folder_names(packer->packs);
  for (char **name = names; *name; name++) {
    g_autofree char *path = g_build_filename(packer->packs, *name, NULL);
    const char *digest = strchrnul(*name, '-');
    if (!g_hash_table_contains(packer->kept, digest + (*digest != '\0')) &&
        !remove_tree(path, error))
      return false;
  }
  return true;
}

/* No plain file goes before all are packed, since it may be the base of another. */
static bool pack_runs(Packer *packer, GArray *runs, const char *evidence, GHashTable *cited,
                      GError **error) {
  if (!make_directory(packer->packs, error))
    return false;
  FOR_EACH (StoredRun, run, runs)
    if (!pack_run(packer, run, error) ||
        (run->is_cited && !cite_packs(packer, run, evidence, cited, error)))
      return false;
  FOR_EACH (StoredRun, run, runs)
    if (!(run->is_dropped ? store_remove(packer->store, run->folder, error)
                          : replace_files(run, error)))
      return false;
  return true;
}

bool shrink_runs(Store *store, const char *evidence, GHashTable *cited, GError **error) {
  g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(StoredRun));
  g_array_set_clear_func(runs, stored_run_clear);
  g_autofree char *cache = store_path(store, RUN_CACHE_KIND, NULL);
  if (!add_runs(store, evidence, cited, runs, error) || !add_runs(store, cache, NULL, runs, error))
    return false;
  g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) by_inode = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) candidates =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
  Packer packer = {store,      run_cache_packs(store)->packs, kept, by_inode,
                   candidates, .room = room_for(runs)};
  return (fit_as_they_are(runs, packer.room) || pack_runs(&packer, runs, evidence, cited, error)) &&
         drop_other_packs(&packer, error);
}
