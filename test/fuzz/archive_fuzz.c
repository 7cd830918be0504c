/* The static libraries of a watched build. */
#include "capture/binary.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  /* The long names of a thin archive are paths, which may lead out of the scratch folder. */
  if (size && memmem(data, size, "<thin>", strlen("<thin>")) && memmem(data, size, "//", 2))
    return -1;
  fuzz_write("library.a", data, size);
  g_autofree char *path = g_canonicalize_filename("library.a", NULL);
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) members = archive_members(path, &error);
  fuzz_check(members != NULL, error);
  if (!members)
    return 0;
  g_assert_true(binary_kind(path) == BINARY_ARCHIVE);
  for (guint i = 0; i < members->len; i++) {
    GBytes *content = g_array_index(members, Member, i).content;
    g_assert_true(g_bytes_get_size(content) <= size);
    binary_is_compiled(content);
  }
  return 0;
}
