#include "runs/harvest.h"

#include "abi/values.h"
#include "runs/protocol.h"
#include "runs/surroundings.h"
#include "runs/unpack.h"
#include "support/files.h"
#include "support/tree.h"

#include <fcntl.h>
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

typedef struct {
  guint64 started;
  char *path;
} ProcessStart;

static int by_start(gconstpointer left, gconstpointer right) {
  guint64 first = ((const ProcessStart *)left)->started;
  guint64 second = ((const ProcessStart *)right)->started;
  return (first > second) - (first < second);
}

static bool read_start(const char *path, guint64 *started) {
  BmoaValuesHeader header = {0};
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  bool whole = read(file, &header, sizeof header) == sizeof header;
  close(file);
  *started = header.started;
  return whole && memcmp(header.magic, BMOA_VALUES_MAGIC, sizeof header.magic) == 0;
}

static bool write_start(const char *path, guint64 started, GError **error) {
  int file = open(path, O_WRONLY | O_CLOEXEC);
  bool written = file >= 0 && pwrite(file, &started, sizeof started,
                                     offsetof(BmoaValuesHeader, started)) == sizeof started;
  written = (file >= 0 && close(file) == 0) && written;
  return written || fail_with_errno(error, "cannot write %s", path);
}

/* Only the order of the starts matters. With that in place of the times, equal runs leave equal
 * values files, which are kept once. */
static bool number_starts(const char *values, GError **error) {
  g_auto(GStrv) names = folder_names(values);
  g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(ProcessStart));
  for (char **name = names; *name; name++) {
    g_autofree char *own = *name;
    ProcessStart start = {.path = *name = g_build_filename(values, own, NULL)};
    if (read_start(start.path, &start.started))
      g_array_append_val(starts, start);
  }
  g_array_sort(starts, by_start);
  guint64 number = 0;
  for (guint i = 0; i < starts->len; i++) {
    const ProcessStart *start = &g_array_index(starts, ProcessStart, i);
    number += i == 0 || by_start(start - 1, start) != 0;
    if (!write_start(start->path, number, error))
      return false;
  }
  return true;
}

bool harvest_streams(const char *folder, char *const *tasks, const char *result, GError **error) {
  g_autofree char *written = g_build_filename(folder, RUN_VALUES, NULL);
  g_autofree char *values = g_build_filename(result, "values", NULL);
  g_autofree char *files = g_build_filename(result, "files", NULL);
  return take_stream(tasks, "stdout", result, error) &&
         take_stream(tasks, "stderr", result, error) && make_directory(files, error) &&
         (rename(written, values) == 0 ||
          (make_directory(values, error) && tree_walk(written, take_value, values, error))) &&
         number_starts(values, error);
}

typedef struct {
  const RunSetup *setup;
  const char *result, *private_files;
  GHashTable *variants;
} Harvest;

/* Where the result keeps what the run knew by the absolute `name`. */
static char *output_path(const Harvest *harvest, const char *name) {
  bool is_inside = path_is_within(name, harvest->setup->root);
  return g_build_filename(harvest->result, "files", is_inside ? "" : RUN_OUTSIDE_FOLDER,
                          name + (is_inside ? strlen(harvest->setup->root) : 0), NULL);
}

/* What has no contents is a result by its name, and becomes a file that says what it was. */
static bool describe(const Harvest *harvest, const char *name, const char *text, GError **error) {
  g_autofree char *path = output_path(harvest, name);
  g_autofree char *folder = g_path_get_dirname(path);
  return make_directory(folder, error) && write_draft(path, text, -1, 0666, error);
}

static bool take_contents(const Harvest *harvest, const char *path, const char *name,
                          const struct stat *status, GError **error) {
  if (g_hash_table_contains(harvest->variants, path))
    return true;
  if (!(status->st_mode & S_IRUSR))
    chmod(path, status->st_mode | S_IRUSR);
  /* Opened for writing, as Fortran does with every input, but not written. */
  struct stat original;
  if (lstat(name, &original) == 0 && has_time(status, original.st_mtim) && files_equal(path, name))
    return true;
  g_autofree char *first = output_path(harvest, name);
  g_autofree char *to = g_strdup(first);
  for (int node = 2; g_file_test(to, G_FILE_TEST_EXISTS); node++) {
    g_free(to);
    to = g_strdup_printf("%s (node %d)", first, node);
  }
  return move_file(path, to, error);
}

static bool take_link(const Harvest *harvest, const char *path, const char *name, GError **error) {
  g_autofree char *target = g_file_read_link(path, NULL);
  g_autofree char *original = g_file_read_link(name, NULL);
  g_autofree char *text = g_strconcat("link to ", target, "\n", NULL);
  return g_strcmp0(target, original) == 0 || describe(harvest, name, text, error);
}

static bool take_folder(const Harvest *harvest, const char *path, const char *name,
                        const struct stat *status, GError **error) {
  if ((status->st_mode & S_IRWXU) != S_IRWXU)
    chmod(path, S_IRWXU);
  if (g_file_test(name, G_FILE_TEST_IS_DIR))
    return true;
  g_autoptr(GDir) folder = g_dir_open(path, 0, error);
  return folder && (g_dir_read_name(folder) || describe(harvest, name, "empty folder\n", error));
}

/* Pipes and sockets hold nothing once the run is over. */
static Visit take_entry(const char *path, const char *name, const struct stat *status, void *data,
                        GError **error) {
  bool taken = S_ISREG(status->st_mode)   ? take_contents(data, path, name, status, error)
               : S_ISLNK(status->st_mode) ? take_link(data, path, name, error)
               : S_ISDIR(status->st_mode) ? take_folder(data, path, name, status, error)
                                          : true;
  return taken ? VISIT_NEXT : VISIT_FAILED;
}

static bool exists(const char *path) {
  struct stat status;
  return lstat(path, &status) == 0;
}

static Visit take_removal(const char *path G_GNUC_UNUSED, const char *name,
                          const struct stat *status, void *data, GError **error) {
  const Harvest *harvest = data;
  /* A command that clears away old results also finds those of the runs before it. */
  if (S_ISDIR(status->st_mode) || !exists(name) || is_ours(harvest->setup, name))
    return VISIT_NEXT;
  g_autofree char *private_file = g_strconcat(harvest->private_files, name, NULL);
  g_autofree char *output = output_path(harvest, name);
  return exists(private_file) || exists(output) || describe(harvest, name, "removed\n", error)
             ? VISIT_NEXT
             : VISIT_FAILED;
}

static bool walk_part(const char *folder, const char *part, Visitor visit, Harvest *harvest,
                      GError **error) {
  g_autofree char *top = g_build_filename(folder, part, NULL);
  return tree_walk(top, visit, harvest, error);
}

bool harvest_files(const char *folder, char *const *tasks, const RunSetup *setup,
                   GHashTable *variants, const char *result, GError **error) {
  g_autofree char *private_files = g_build_filename(folder, RUN_PRIVATE, NULL);
  Harvest harvest = {setup, result, private_files, variants};
  bool taken = tree_walk(private_files, take_entry, &harvest, error) &&
               walk_part(folder, RUN_LAUNCHER "/" TASK_NODE_FILES, take_entry, &harvest, error);
  for (; taken && *tasks; tasks++)
    taken = walk_part(*tasks, TASK_NODE_FILES, take_entry, &harvest, error);
  return taken && walk_part(folder, RUN_CLAIMS, take_removal, &harvest, error);
}

bool harvest_containers(const char *result, GError **error) {
  g_autofree char *values = g_build_filename(result, "values", NULL);
  bool did = false;
  return unpack_files(result, &did, error) && (!did || number_starts(values, error));
}

static Visit trim(const char *path, const char *relative G_GNUC_UNUSED, const struct stat *status,
                  void *data G_GNUC_UNUSED, GError **error) {
  if (!S_ISREG(status->st_mode) || status->st_size <= TRIMMED_BYTES ||
      truncate(path, TRIMMED_BYTES) == 0)
    return VISIT_NEXT;
  fail_with_errno(error, "cannot shorten %s", path);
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
