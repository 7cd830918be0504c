#include "compare/agreeing_files.h"

#include "support/files.h"

#include <sys/stat.h>

enum { FEW_VALUES = 1 << 15, SMALL_FILE_BYTES = 1 << 16 };

static GMutex mutex;
static GHashTable *known; /* a key -> its `compared` */

/* The stored runs share their large files where those are equal, and never change them. */
static void add_file(GString *key, const char *path) {
  struct stat status = {0};
  stat(path, &status);
  g_autofree char *digest = status.st_size < SMALL_FILE_BYTES ? digest_of_file(path, NULL) : NULL;
  if (digest)
    g_string_append(key, digest);
  else
    g_string_append_printf(key, "%jx %jx %jx %jx.%lx", (uintmax_t)status.st_dev,
                           (uintmax_t)status.st_ino, (uintmax_t)status.st_size,
                           (uintmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  g_string_append_c(key, '\n');
}

static void add_run(GString *key, const Observation *run) {
  g_string_append_printf(key, "run %d %u %u\n", observation_was_stopped(run), run->processes->len,
                         run->files->len);
  for (guint i = 0; i < run->processes->len; i++)
    add_file(key, ((const Process *)run->processes->pdata[i])->path);
  for (guint i = 0; i < run->files->len; i++) {
    const char *name = run->files->pdata[i];
    g_autofree char *path = g_build_filename(run->directory, name, NULL);
    g_string_append_printf(key, "%zu %s ", strlen(name), name);
    add_file(key, path);
  }
}

char *agreeing_files_key(const Walk *walk) {
  size_t values = 0;
  for (guint i = 0; i < walk->alignment->matches->len; i++)
    values += ((const Match *)walk->alignment->matches->pdata[i])->count;
  if (values <= FEW_VALUES || walk->allows_nothing)
    return NULL;
  g_autofree char *rules = comparator_digest(walk->comparator);
  g_autoptr(GString) key = g_string_new(rules);
  add_run(key, walk->alignment->base);
  add_run(key, walk->alignment->other);
  return digest_of_texts((char *[]){key->str, NULL});
}

bool agreeing_files_find(const char *key, size_t *compared) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&mutex);
  gpointer count = NULL;
  bool found = key && known && g_hash_table_lookup_extended(known, key, NULL, &count);
  *compared = GPOINTER_TO_SIZE(count);
  return found;
}

void agreeing_files_add(const char *key, size_t compared) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&mutex);
  if (!known)
    known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  if (key)
    g_hash_table_insert(known, g_strdup(key), GSIZE_TO_POINTER(compared));
}
