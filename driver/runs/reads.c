/* On disk this is strings that end in NUL: the token, then a key (an InputKind and a path), a
 * stamp and a digest for each input. It only grows, so a kill cannot lose an older entry. */
#include "runs/reads.h"

#include "runs/protocol.h"
#include "runs/surroundings.h"
#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Larger files, and the system's, are known by their stamps alone. */
enum { LARGEST_DIGESTED_BYTES = 16 << 20 };

typedef struct {
  char *stamp;
  char *digest; /* of the mode and the contents, or empty */
} State;

struct Reads {
  const RunSetup *setup;
  char *path;
  char *token;
  int file;
  GMutex mutex;
  GHashTable *states; /* key -> State */
};

static void state_free(gpointer data) {
  State *state = data;
  g_free(state->stamp);
  g_free(state->digest);
  g_free(state);
}

static void remember(Reads *reads, const char *key, const char *stamp, const char *digest) {
  State state = {g_strdup(stamp), g_strdup(digest)};
  g_hash_table_insert(reads->states, g_strdup(key), g_memdup2(&state, sizeof state));
}

static char *listing_stamp(const Reads *reads, const char *folder) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
  for (const char *name; directory && (name = g_dir_read_name(directory));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!is_ours(reads->setup, path) && !holds_ours(reads->setup, path))
      g_ptr_array_add(names, g_strdup(name));
  }
  g_ptr_array_sort(names, compare_texts);
  return digest_of_texts((char **)names->pdata);
}

static char *stamp_of(const Reads *reads, const char *key) {
  const char *path = key + 1;
  struct stat status;
  if (*key == INPUT_LISTING)
    return listing_stamp(reads, path);
  if (lstat(path, &status) != 0)
    return g_strdup("missing");
  g_autofree char *target = g_file_read_link(path, NULL);
  if (target)
    return g_strconcat("link to ", target, NULL);
  char *stamp = file_stamp(path);
  return stamp ? stamp : g_strdup_printf("type %o", status.st_mode & S_IFMT);
}

static bool is_below_any(const char *path, const char *const *folders) {
  for (; *folders; folders++)
    if (path_is_within(path, *folders))
      return true;
  return false;
}

static bool is_systems(const Reads *reads, const char *path) {
  static const char *const folders[] = {"/usr", "/etc", "/var", "/run", "/opt", "/dev", NULL};
  const char *root = reads->setup->root;
  return is_below_any(path, folders) && !(root[1] && path_is_within(path, root));
}

static char *digest_of(const Reads *reads, const char *key) {
  struct stat status;
  g_autofree char *digest = NULL;
  if (*key != INPUT_LISTING && !is_systems(reads, key + 1) && lstat(key + 1, &status) == 0 &&
      S_ISREG(status.st_mode) && status.st_size <= LARGEST_DIGESTED_BYTES)
    digest = digest_of_file(key + 1, NULL);
  return digest ? g_strdup_printf("%o %s", status.st_mode, digest) : g_strdup("");
}

static bool is_unchanged(const Reads *reads, const char *key, State *state) {
  g_autofree char *stamp = stamp_of(reads, key);
  if (strcmp(stamp, state->stamp) == 0)
    return true;
  g_autofree char *digest = *state->digest ? digest_of(reads, key) : NULL;
  if (g_strcmp0(digest, state->digest) != 0)
    return false;
  g_free(state->stamp);
  state->stamp = g_steal_pointer(&stamp);
  return true;
}

/* Steps over one string; NULL at the end, and for a string that a kill cut short. */
static const char *next_string(const char **at, const char *end) {
  const char *string = *at;
  const char *stop = string < end ? memchr(string, '\0', (size_t)(end - string)) : NULL;
  *at = stop ? stop + 1 : end;
  return stop ? string : NULL;
}

static bool load(Reads *reads) {
  g_autofree char *text = NULL;
  gsize size = 0;
  if (!g_file_get_contents(reads->path, &text, &size, NULL))
    return false;
  const char *at = text;
  const char *end = text + size;
  reads->token = g_strdup(next_string(&at, end));
  while (at < end) {
    const char *key = next_string(&at, end);
    const char *stamp = next_string(&at, end);
    const char *digest = next_string(&at, end);
    if (!digest || !*key)
      return false;
    remember(reads, key, stamp, digest);
    if (!is_unchanged(reads, key, g_hash_table_lookup(reads->states, key)))
      return false;
  }
  return reads->token != NULL;
}

static bool start_anew(Reads *reads, GError **error) {
  g_hash_table_remove_all(reads->states);
  g_free(reads->token);
  reads->token = g_uuid_string_random();
  return g_file_set_contents_full(reads->path, reads->token, (gssize)strlen(reads->token) + 1,
                                  G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

Reads *reads_open(const RunSetup *setup, GError **error) {
  g_autofree char *name = surroundings_digest(setup, error);
  if (!name)
    return NULL;
  Reads *reads = g_new0(Reads, 1);
  reads->setup = setup;
  reads->path = g_strdup_printf("%s/inputs-1-%s", setup->scratch, name);
  reads->states = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, state_free);
  reads->file = -1;
  if (load(reads) || start_anew(reads, error)) {
    reads->file = open(reads->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (reads->file >= 0)
      return reads;
    fail_with_errno(error, "cannot write %s", reads->path);
  }
  reads_free(reads);
  return NULL;
}

void reads_free(Reads *reads) {
  if (reads->file >= 0)
    close(reads->file);
  g_hash_table_unref(reads->states);
  g_mutex_clear(&reads->mutex);
  g_free(reads->token);
  g_free(reads->path);
  g_free(reads);
}

const char *reads_token(const Reads *reads) {
  return reads->token;
}

GStrv reads_files(const Reads *reads) {
  g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(reads->states), (GCompareFunc)strcmp);
  g_autoptr(GStrvBuilder) files = g_strv_builder_new();
  for (const GList *key = keys; key; key = key->next)
    if (*(const char *)key->data == INPUT_CONTENTS)
      g_strv_builder_add(files, (const char *)key->data + 1);
  return g_strv_builder_end(files);
}

/* Ends the token with this process. */
static void reads_expire(Reads *reads) {
  unlink(reads->path);
}

static bool changed_since(const char *path, struct timespec start) {
  struct stat status;
  return lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
         (status.st_ctim.tv_sec != start.tv_sec ? status.st_ctim.tv_sec > start.tv_sec
                                                : status.st_ctim.tv_nsec > start.tv_nsec);
}

/* What a run only glanced at, and the system's files, seldom touch its numbers, so a change there
 * costs the stored runs but not the analysis. */
static bool report_change(Reads *reads, const char *key, GError **error) {
  reads_expire(reads);
  return *key != INPUT_CONTENTS || is_systems(reads, key + 1) ||
         fail(error, "%s, which the command reads, changed during the analysis", key + 1);
}

static bool add_input(Reads *reads, const char *key, struct timespec start, GString *additions,
                      GError **error) {
  if (is_ours(reads->setup, key + 1))
    return true;
  State *known = g_hash_table_lookup(reads->states, key);
  if (known)
    return is_unchanged(reads, key, known) || report_change(reads, key, error);
  g_autofree char *stamp = stamp_of(reads, key);
  g_autofree char *digest = digest_of(reads, key);
  remember(reads, key, stamp, digest);
  g_string_append_printf(additions, "%s%c%s%c%s%c", key, '\0', stamp, '\0', digest, '\0');
  /* Only doubt: the clock of a file server may be ahead of ours. */
  if (changed_since(key + 1, start))
    reads_expire(reads);
  return true;
}

bool reads_add(Reads *reads, const char *inputs, struct timespec start, GError **error) {
  g_autofree char *text = NULL;
  gsize size = 0;
  if (!g_file_get_contents(inputs, &text, &size, error))
    return false;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reads->mutex);
  g_autoptr(GString) additions = g_string_new(NULL);
  const char *at = text;
  bool added = true;
  for (const char *key; added && (key = next_string(&at, text + size));)
    added = !*key || add_input(reads, key, start, additions, error);
  if (write(reads->file, additions->str, additions->len) != (ssize_t)additions->len)
    reads_expire(reads);
  return added;
}
