#include "packs/share.h"

#include "packs/packed_run.h"
#include "support/files.h"
#include "support/tree.h"

#include <stdio.h>
#include <unistd.h>

/* A digest would take longer than many runs do. This only finds the file to compare with. */
static guint64 quick_hash(const char *path) {
  static const guint64 odd_multiplier = 0x9e3779b97f4a7c15;
  FILE *file = fopen(path, "rbe");
  if (!file)
    return 0;
  guint64 hash = 0;
  guint64 words[1 << 12];
  while (!feof(file) && !ferror(file)) {
    size_t count = fread(words, sizeof *words, G_N_ELEMENTS(words), file);
    for (size_t i = 0; i < count; i++)
      hash = ((hash >> 32 | hash << 32) ^ words[i]) * odd_multiplier;
  }
  (void)fclose(file);
  return hash;
}

static Visit share_file(const char *path, const char *relative G_GNUC_UNUSED,
                        const struct stat *status, void *pool, GError **error G_GNUC_UNUSED) {
  if (!S_ISREG(status->st_mode) || status->st_size < LARGE_FILE_BYTES)
    return VISIT_NEXT;
  g_autofree char *equal = g_strdup_printf("%s/%ld-%" G_GINT64_MODIFIER "x", (const char *)pool,
                                           (long)status->st_size, quick_hash(path));
  if (make_directory(pool, NULL) && link(path, equal) != 0 && files_equal(path, equal))
    replace_with_link(equal, path, NULL);
  return VISIT_NEXT;
}

void share_files(const char *folder, const char *pool) {
  tree_walk(folder, share_file, (char *)pool, NULL);
}

static Visit drop_unused(const char *path, const char *relative G_GNUC_UNUSED,
                         const struct stat *status, void *data G_GNUC_UNUSED,
                         GError **error G_GNUC_UNUSED) {
  if (status->st_nlink == 1)
    unlink(path);
  return VISIT_NEXT;
}

void share_drop_unused(const char *pool) {
  tree_walk(pool, drop_unused, NULL, NULL);
}
