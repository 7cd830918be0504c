#include "packs/packed_run.h"

#include "packs/pack.h"
#include "support/files.h"
#include "support/tree.h"

/* More means that the bases lead in a circle. */
enum { MOST_BASES = 200 };

bool run_is_packed(const char *folder) {
  g_autofree char *pointers = g_build_filename(folder, PACKED_FILES, NULL);
  return g_file_test(pointers, G_FILE_TEST_IS_DIR);
}

char *packed_run_digest(const char *folder, const char *relative) {
  g_autofree char *path = g_build_filename(folder, PACKED_FILES, relative, NULL);
  char *digest = NULL;
  return g_file_get_contents(path, &digest, NULL, NULL) ? digest : NULL;
}

bool packed_run_replace(const char *folder, const char *relative, const char *digest,
                        GError **error) {
  g_autofree char *path = g_build_filename(folder, relative, NULL);
  g_autofree char *pointer = g_build_filename(folder, PACKED_FILES, relative, NULL);
  g_autofree char *parent = g_path_get_dirname(pointer);
  return !g_file_test(path, G_FILE_TEST_EXISTS) ||
         (make_directory(parent, error) && write_draft(pointer, digest, -1, 0666, error) &&
          remove_tree(path, error));
}

// NOLINTNEXTLINE(misc-no-recursion): up to MOST_BASES
static char *unpack(const PackSource *source, const char *digest, unsigned depth, GError **error) {
  if (!is_digest(digest) || depth > MOST_BASES) {
    fail(error, "the packs in %s are damaged", source->packs);
    return NULL;
  }
  g_autofree char *plain = g_strconcat(source->scratch, "/file-", digest, NULL);
  if (g_file_test(plain, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&plain);
  g_autofree char *pack = pack_path(source->packs, digest);
  g_autofree char *base_digest = pack_read_base(pack, error);
  if (!base_digest)
    return NULL;
  g_autofree char *base = *base_digest ? unpack(source, base_digest, depth + 1, error) : NULL;
  return (base || !*base_digest) && pack_unpack(pack, base, plain, error) ? g_steal_pointer(&plain)
                                                                          : NULL;
}

typedef struct {
  const PackSource *source;
  const char *folder, *twin;
} Twin;

static Visit add_to_twin(const char *path, const char *relative, const struct stat *status,
                         void *data, GError **error) {
  const Twin *twin = data;
  bool is_packed = path_is_within(relative, "/" PACKED_FILES);
  const char *name = relative + (is_packed ? strlen("/" PACKED_FILES) : 0);
  g_autofree char *to = g_strconcat(twin->twin, name, NULL);
  if (S_ISDIR(status->st_mode))
    return make_directory(to, error) ? VISIT_NEXT : VISIT_FAILED;
  /* Where both are there, packing was interrupted, and the digest may be cut short. */
  g_autofree char *own = g_strconcat(twin->folder, name, NULL);
  if (!S_ISREG(status->st_mode) || (is_packed && g_file_test(own, G_FILE_TEST_EXISTS)))
    return VISIT_NEXT;
  g_autofree char *digest = NULL;
  g_autofree char *plain = !is_packed ? g_strdup(path)
                           : g_file_get_contents(path, &digest, NULL, error)
                               ? unpack(twin->source, digest, 0, error)
                               : NULL;
  return plain && link_or_copy_file(plain, to, error) ? VISIT_NEXT : VISIT_FAILED;
}

char *packed_run_open(const PackSource *source, const char *folder, GError **error) {
  if (!run_is_packed(folder))
    return g_strdup(folder);
  /* Runs share most of their files, so threads would unpack the same ones. */
  static GMutex mutex;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
  g_autofree char *name = g_path_get_basename(folder);
  g_autofree char *twin = g_build_filename(source->scratch, name, NULL);
  if (g_file_test(twin, G_FILE_TEST_IS_DIR) ||
      (make_directory(twin, error) &&
       tree_walk(folder, add_to_twin, &(Twin){source, folder, twin}, error)))
    return g_steal_pointer(&twin);
  remove_tree(twin, NULL);
  return NULL;
}
