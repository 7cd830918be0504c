#include "runs/unpack.h"

#include "abi/abi.h"
#include "support/files.h"
#include "support/install.h"
#include "support/process.h"
#include "support/tree.h"

#include <stdio.h>

static Visit add_container(const char *path, const char *relative, const struct stat *status,
                           void *paths, GError **error G_GNUC_UNUSED) {
  char start[sizeof MAGIC_OF_HDF5] = "";
  FILE *file = S_ISREG(status->st_mode) ? fopen(path, "re") : NULL;
  if (file && fread(start, sizeof start - 1, 1, file) == 1 &&
      (g_str_equal(start, MAGIC_OF_HDF5) || g_str_has_prefix(start, MAGIC_OF_NUMPY)))
    g_ptr_array_add(paths, g_strconcat("files", relative, NULL));
  if (file)
    fclose(file);
  return VISIT_NEXT;
}

bool unpack_files(const char *result, bool *did, GError **error) {
  g_autofree char *files = g_build_filename(result, "files", NULL);
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  if (!tree_walk(files, add_container, paths, error))
    return false;
  *did = paths->len > 0;
  if (!*did)
    return true;
  g_ptr_array_sort(paths, compare_texts);
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < paths->len; i++)
    g_string_append_len(text, paths->pdata[i], (gssize)strlen(paths->pdata[i]) + 1);
  g_autoptr(GBytes) bytes = g_string_free_to_bytes(text);
  g_autofree char *list = g_build_filename(result, UNPACKED_LIST, NULL);
  g_autofree char *program = install_path("lib/bmoa/" UNPACKER);
  char *environment[] = {BMOA_ENV_OUTPUT_DIR "=values", "HDF5_USE_FILE_LOCKING=FALSE", NULL};
  g_autoptr(GError) failure = NULL;
  if (!write_bytes(list, bytes, error))
    return false;
  /* If it crashes, the remaining files have no listing and are compared as bytes. */
  if (run_tool_in(environment, (char *[]){program, NULL}, result, NULL, NULL, &failure) ||
      error_is(failure, ERROR_TOOL))
    return true;
  g_propagate_error(error, g_steal_pointer(&failure));
  return false;
}
