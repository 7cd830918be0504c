#include "compare/observed.h"
#include "compare/text_scan.h"
#include "runs/unpack.h"
#include "support/files.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/mman.h>

enum { MAX_FILES = 100000, MAX_PROCESSES = 10000 };

static int compare_paths(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Sorted. A folder that does not exist is empty. */
static GPtrArray *names_in(const char *folder, GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  if (!g_file_test(folder, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&names);
  g_autoptr(GDir) directory = g_dir_open(folder, 0, error);
  if (!directory)
    return NULL;
  for (const char *name; (name = g_dir_read_name(directory));)
    g_ptr_array_add(names, g_strdup(name));
  g_ptr_array_sort(names, compare_paths);
  return g_steal_pointer(&names);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the folders
static bool list_files(Observation *observation, const char *relative, GError **error) {
  g_autofree char *path = g_build_filename(observation->directory, relative, NULL);
  GStatBuf status;
  if (g_lstat(path, &status) != 0)
    return errno == ENOENT || fail_with_errno(error, "cannot read %s", path);
  if (S_ISREG(status.st_mode)) {
    if (g_access(path, R_OK) != 0)
      return fail_with_errno(error, "cannot read %s", path);
    g_ptr_array_add(observation->files, g_strdup(relative));
    return observation->files->len <= MAX_FILES ||
           fail(error, "the run wrote more than %d files, which is the limit", MAX_FILES);
  }
  if (!S_ISDIR(status.st_mode))
    return true;
  g_autoptr(GPtrArray) names = names_in(path, error);
  for (guint i = 0; names && i < names->len; i++) {
    g_autofree char *child = g_build_filename(relative, names->pdata[i], NULL);
    if (!list_files(observation, child, error))
      return false;
  }
  return names != NULL;
}

static GBytes *map_file(const char *folder, const char *name, GError **error) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
  return file ? g_mapped_file_get_bytes(file) : NULL;
}

/* The process was killed before it had written a header, and so before it put anything out. */
static bool is_unborn(GBytes *bytes) {
  static const char blank[sizeof BMOA_VALUES_MAGIC];
  size_t size;
  const char *data = g_bytes_get_data(bytes, &size);
  return size == 0 || (size >= sizeof blank && memcmp(data, blank, sizeof blank) == 0);
}

static bool read_process(Observation *observation, const char *folder, const char *name,
                         GError **error) {
  g_autoptr(GBytes) bytes = map_file(folder, name, error);
  if (!bytes || is_unborn(bytes))
    return bytes != NULL;
  bool timed_out = observation->status.end == RUN_TIMED_OUT;
  Process *process = process_parse(bytes, timed_out, error);
  if (!process) {
    g_prefix_error(error, "cannot use %s/%s: ", folder, name);
    return false;
  }
  release_pages(bytes);
  process->path = g_build_filename(folder, name, NULL);
  g_ptr_array_add(observation->processes, process);
  return observation->processes->len <= MAX_PROCESSES ||
         fail(error, "the run started more than %d observed processes, which is the limit",
              MAX_PROCESSES);
}

static bool read_values(Observation *observation, GError **error) {
  g_autofree char *folder = g_build_filename(observation->directory, "values", NULL);
  GStatBuf status;
  if (g_stat(folder, &status) == 0 && status.st_mode & S_ISVTX)
    return fail(error, "the program could not record its outputs in %s: is the disk full?", folder);
  g_autoptr(GPtrArray) names = names_in(folder, error);
  if (!names)
    return false;
  for (guint i = 0; i < names->len; i++)
    if (g_str_has_prefix(names->pdata[i], BMOA_VALUES_PREFIX) &&
        !read_process(observation, folder, names->pdata[i], error))
      return false;
  observation->shadow = shadow_reports_read(folder, names, &observation->notes);
  observation_name_outputs(observation);
  return true;
}

static void find_listings(Observation *observation) {
  g_autoptr(GBytes) list = map_file(observation->directory, UNPACKED_LIST, NULL);
  gsize size = 0;
  const char *paths = list ? g_bytes_get_data(list, &size) : NULL;
  for (size_t at = 0, number = 0; at < size; at += strnlen(paths + at, size - at) + 1, number++) {
    g_autofree char *listing = g_strdup_printf(UNPACKED_LISTING, number);
    g_autofree char *path = g_build_filename(observation->directory, listing, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      g_hash_table_insert(observation->listings, g_strndup(paths + at, size - at),
                          g_steal_pointer(&listing));
  }
}

Observation *observation_open(const char *run_directory, GError **error) {
  g_autoptr(Observation) observation = g_new(Observation, 1);
  *observation =
      (Observation){.directory = g_canonicalize_filename(run_directory, NULL),
                    .processes = g_ptr_array_new_with_free_func((GDestroyNotify)process_free),
                    .by_command = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                    .by_role = g_hash_table_new(g_str_hash, g_str_equal),
                    .files = g_ptr_array_new_with_free_func(g_free),
                    .listings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
  if (!run_status_read(observation->directory, &observation->status, error) ||
      !read_values(observation, error) || !list_files(observation, "stdout", error) ||
      !list_files(observation, "stderr", error) || !list_files(observation, "files", error))
    return NULL;
  find_listings(observation);
  observation_drop_unused_strings(observation);
  return g_steal_pointer(&observation);
}

void observation_free(Observation *observation) {
  if (!observation)
    return;
  g_free(observation->directory);
  json_decref(observation->shadow);
  g_hash_table_unref(observation->by_command);
  g_hash_table_unref(observation->by_role);
  g_ptr_array_unref(observation->processes);
  g_ptr_array_unref(observation->files);
  g_hash_table_unref(observation->listings);
  g_free(observation);
}

const RunStatus *observation_status(const Observation *observation) {
  return &observation->status;
}

bool observation_has_runtime(const Observation *observation) {
  return observation->processes->len > 0 &&
         !((const Process *)observation->processes->pdata[0])->is_of_files;
}

bool observation_is_concurrent(const Observation *observation) {
  return observation->concurrent;
}

bool observation_has_output(const Observation *observation, const char *glob) {
  for (guint p = 0; p < observation->processes->len; p++) {
    const GPtrArray *series = ((const Process *)observation->processes->pdata[p])->series;
    for (guint i = 0; i < series->len; i++)
      if (g_pattern_match_simple(glob, ((const Series *)series->pdata[i])->id))
        return true;
  }
  return false;
}

bool observation_has_number(const Observation *observation) {
  bool found = observation_has_output(observation, "*");
  for (guint i = 0; !found && i < observation->files->len; i++) {
    g_autoptr(GBytes) content = observation_file(observation, observation->files->pdata[i]);
    Span text = span_of(content);
    found = text.size && (is_binary(text) || next_number(&text, &(Span){0}));
  }
  return found;
}

bool observation_was_stopped(const Observation *observation) {
  return observation->status.end != RUN_EXITED;
}

GBytes *observation_file(const Observation *observation, const char *path) {
  const char *listing = g_hash_table_lookup(observation->listings, path);
  return map_file(observation->directory, listing ? listing : path, NULL);
}

void release_pages(GBytes *mapped) {
  enum { WORTH_RELEASING = 1 << 18 };
  size_t size;
  void *data = (void *)g_bytes_get_data(mapped, &size);
  if (size >= WORTH_RELEASING)
    madvise(data, size, MADV_DONTNEED);
}

void observation_release_pages(const Observation *observation) {
  for (guint i = 0; i < observation->processes->len; i++)
    release_pages(((Process *)observation->processes->pdata[i])->bytes);
}
