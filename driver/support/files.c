#include "support/files.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>

enum { OPEN_DIRECTORIES = 16 };

bool is_digest(const char *text) {
  return strspn(text, "0123456789abcdef") == DIGEST_DIGITS && !text[DIGEST_DIGITS];
}

char *digest_of_texts(char *const *texts) {
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  for (; *texts; texts++)
    g_checksum_update(sum, (const guchar *)*texts, (gssize)strlen(*texts) + 1);
  return g_strndup(g_checksum_get_string(sum), DIGEST_DIGITS);
}

char *digest_of_bytes(GBytes *bytes) {
  g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
  return g_strndup(digest, DIGEST_DIGITS);
}

/* Read in pieces, since a mapped file would count as our memory. */
char *digest_of_file(const char *path, GError **error) {
  FILE *file = fopen(path, "rbe");
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  guchar piece[1 << 16];
  while (file && !feof(file) && !ferror(file))
    g_checksum_update(sum, piece, (gssize)fread(piece, 1, sizeof piece, file));
  bool read = (file && !ferror(file)) || fail_with_errno(error, "cannot read %s", path);
  if (file)
    (void)fclose(file);
  return read ? g_strndup(g_checksum_get_string(sum), DIGEST_DIGITS) : NULL;
}

bool files_equal(const char *path, const char *other) {
  FILE *files[] = {fopen(path, "rbe"), fopen(other, "rbe")};
  bool equal = files[0] && files[1];
  char pieces[2][1 << 15];
  for (size_t size = sizeof *pieces; equal && size == sizeof *pieces;) {
    size = fread(pieces[0], 1, sizeof *pieces, files[0]);
    equal = fread(pieces[1], 1, sizeof *pieces, files[1]) == size && !ferror(files[0]) &&
            !ferror(files[1]) && memcmp(pieces[0], pieces[1], size) == 0;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
    if (files[i])
      (void)fclose(files[i]);
  return equal;
}

char *file_stamp(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return NULL;
  return g_strdup_printf("%ld %ld.%ld %ld.%ld", (long)status.st_size, (long)status.st_mtim.tv_sec,
                         status.st_mtim.tv_nsec, (long)status.st_ctim.tv_sec,
                         status.st_ctim.tv_nsec);
}

bool path_is_within(const char *path, const char *folder) {
  size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
  return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

GStrv folder_names(const char *folder) {
  GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
  for (const char *name; directory && (name = g_dir_read_name(directory));)
    g_ptr_array_add(names, g_strdup(name));
  g_ptr_array_sort(names, compare_texts);
  return (GStrv)g_ptr_array_free(names, FALSE);
}

bool make_directory(const char *path, GError **error) {
  return g_mkdir_with_parents(path, 0777) == 0 || fail_with_errno(error, "cannot create %s", path);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED) {
  return remove(path);
}

bool remove_tree(const char *path, GError **error) {
  return nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ||
         fail_with_errno(error, "cannot remove %s", path);
}

/* Only a file that replaces another is worth waiting for the disk. */
static const GFileSetContentsFlags write_flags =
    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;

bool write_text(const char *path, const char *text, GError **error) {
  return g_file_set_contents_full(path, text, -1, write_flags, 0666, error);
}

bool write_bytes(const char *path, GBytes *bytes, GError **error) {
  return g_file_set_contents_full(path, g_bytes_get_data(bytes, NULL),
                                  (gssize)g_bytes_get_size(bytes), write_flags, 0666, error);
}

bool write_json(const char *path, const json_t *value, GError **error) {
  g_autofree char *text = json_dumps(value, JSON_COMPACT);
  return write_text(path, text, error);
}

json_t *read_json(const char *path, GError **error) {
  json_error_t problem;
  json_t *value = json_load_file(path, 0, &problem);
  if (!value)
    fail(error, "cannot read %s: %s", path, problem.text);
  return value;
}

bool path_is_near(const char *path, const char *folder) {
  return strcmp(folder, "/") != 0 && path_is_within(path, folder);
}

char *path_relative_to(const char *path, const char *folder) {
  g_autoptr(GString) relative = g_string_new(NULL);
  g_autofree char *top = g_strdup(folder);
  while (!path_is_within(path, top)) {
    g_autofree char *inner = top;
    top = g_path_get_dirname(inner);
    g_string_append(relative, "../");
  }
  const char *rest = path + strlen(top);
  g_string_append(relative, rest + (*rest == '/'));
  return g_strndup(relative->str, relative->len - g_str_has_suffix(relative->str, "/"));
}
