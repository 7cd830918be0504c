#include "runs/harvest.h"

#include "runs/protocol.h"
#include "support/files.h"
#include "support/tree.h"

#include <errno.h>
#include <gio/gio.h>
#include <unistd.h>

enum { TRIMMED_BYTES = 64 << 10 };

static bool has_time(const struct stat *status, struct timespec time) {
  return status->st_mtim.tv_sec == time.tv_sec && status->st_mtim.tv_nsec == time.tv_nsec;
}

GHashTable *harvest_find_variants(const char *first_task, struct timespec placed, GError **error) {
  g_autofree char *list = g_build_filename(first_task, TASK_VARIANTS, NULL);
  g_autofree char *text = NULL;
  gsize size = 0;
  if (!g_file_get_contents(list, &text, &size, error))
    return NULL;
  g_autoptr(GHashTable) variants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (const char *path = text; path < text + size; path += strlen(path) + 1) {
    struct stat status;
    if (lstat(path, &status) == 0 && !has_time(&status, placed)) {
      fail(error,
           "the command rebuilds or changes %s, so it would not run the variant; let --run "
           "only run the program",
           strrchr(path, '/') + 1);
      return NULL;
    }
    g_hash_table_add(variants, g_strdup(path));
  }
  return g_steal_pointer(&variants);
}

static bool append_file(const char *from, const char *to, GError **error) {
  g_autoptr(GFile) source = g_file_new_for_path(from);
  g_autoptr(GFile) target = g_file_new_for_path(to);
  g_autoptr(GFileInputStream) input = g_file_read(source, NULL, error);
  g_autoptr(GFileOutputStream) output =
      input ? g_file_append_to(target, G_FILE_CREATE_NONE, NULL, error) : NULL;
  return output && g_output_stream_splice(G_OUTPUT_STREAM(output), G_INPUT_STREAM(input),
                                          G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, NULL, error) >= 0;
}

static bool take_stream(char *const *tasks, const char *name, const char *result, GError **error) {
  g_autofree char *to = g_build_filename(result, name, NULL);
  for (char *const *task = tasks; *task; task++) {
    g_autofree char *from = g_build_filename(*task, name, NULL);
    if (!(task == tasks ? move_file : append_file)(from, to, error))
      return false;
  }
  return true;
}

static Visit take_value(const char *path, const char *relative, const struct stat *status,
                        void *values, GError **error) {
  g_autofree char *to = g_build_filename(values, relative, NULL);
  return S_ISDIR(status->st_mode) || move_file(path, to, error) ? VISIT_NEXT : VISIT_FAILED;
}

bool harvest_streams(const char *folder, char *const *tasks, const char *result, GError **error) {
  g_autofree char *written = g_build_filename(folder, RUN_VALUES, NULL);
  g_autofree char *values = g_build_filename(result, "values", NULL);
  g_autofree char *files = g_build_filename(result, "files", NULL);
  return take_stream(tasks, "stdout", result, error) &&
         take_stream(tasks, "stderr", result, error) && make_directory(files, error) &&
         (rename(written, values) == 0 ||
          (make_directory(values, error) && tree_walk(written, take_value, values, error)));
}

bool harvest_file(const char *path, const char *name, const char *root, const char *result,
                  GError **error) {
  bool is_inside = path_is_within(name, root);
  g_autofree char *to = g_build_filename(result, "files", is_inside ? "" : RUN_OUTSIDE_FOLDER,
                                         name + (is_inside ? strlen(root) : 0), NULL);
  return move_file(path, to, error);
}

typedef struct {
  const char *root, *result;
  GHashTable *variants;
} Harvest;

/* Outside the project, what libraries leave for themselves is no output of the program. */
static bool is_litter(const char *name) {
  return strstr(name, "/.") || strstr(name, "/ompi.") || strstr(name, "/pmix") ||
         path_is_within(name, "/dev");
}

static Visit take_file(const char *path, const char *name, const struct stat *status, void *data,
                       GError **error) {
  const Harvest *harvest = data;
  struct stat original;
  if (!S_ISREG(status->st_mode) || g_hash_table_contains(harvest->variants, path))
    return VISIT_NEXT;
  /* Opened for writing, as Fortran does with every input, but not written. */
  if (lstat(name, &original) == 0 && has_time(status, original.st_mtim) &&
      status->st_size == original.st_size)
    return VISIT_NEXT;
  if (!path_is_within(name, harvest->root) && is_litter(name))
    return VISIT_NEXT;
  return harvest_file(path, name, harvest->root, harvest->result, error) ? VISIT_NEXT
                                                                         : VISIT_FAILED;
}

bool harvest_files(const char *folder, const char *root, GHashTable *variants, const char *result,
                   GError **error) {
  g_autofree char *files = g_build_filename(folder, RUN_PRIVATE, NULL);
  return tree_walk(files, take_file, &(Harvest){root, result, variants}, error);
}

static Visit trim(const char *path, const char *relative G_GNUC_UNUSED, const struct stat *status,
                  void *data G_GNUC_UNUSED, GError **error) {
  if (!S_ISREG(status->st_mode) || status->st_size <= TRIMMED_BYTES ||
      truncate(path, TRIMMED_BYTES) == 0)
    return VISIT_NEXT;
  fail(error, "cannot shorten %s: %s", path, g_strerror(errno));
  return VISIT_FAILED;
}

bool harvest_trim(const char *result, GError **error) {
  return tree_walk(result, trim, NULL, error);
}

static Visit add_size(const char *path G_GNUC_UNUSED, const char *relative G_GNUC_UNUSED,
                      const struct stat *status, void *total, GError **error G_GNUC_UNUSED) {
  *(guint64 *)total += (guint64)status->st_size;
  return VISIT_NEXT;
}

guint64 harvest_size(const char *result) {
  guint64 total = 0;
  tree_walk(result, add_size, &total, NULL);
  return total;
}
