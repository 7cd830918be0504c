/* A .npy file is a header in Python's notation, and then one array. */
#include "runs/unpack/container.h"

enum { VERSION_AT = 6, LENGTH_AT = 8, LONGEST_PREFIX = 12 };

/* Gives the size of each floating-point value, and how many there are. */
static bool read_header(const char *header, size_t *size, size_t *count) {
  g_autoptr(GRegex) regex =
      g_regex_new("'descr': *'<(f[248]|c8|c16)'.*'shape': *\\(([\\d, ]*)\\)", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(regex, header, 0, &match))
    return false;
  g_autofree char *type = g_match_info_fetch(match, 1);
  g_autofree char *shape = g_match_info_fetch(match, 2);
  *count = *type == 'c' ? 2 : 1;
  *size = g_ascii_strtoull(type + 1, NULL, 10) / *count;
  for (char *next = shape; *(next += strspn(next, ", "));)
    if (!g_size_checked_mul(count, *count, g_ascii_strtoull(next, &next, 10)))
      return false;
  return true;
}

bool unpack_numpy(const Container *container) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(container->path, FALSE, NULL);
  size_t total = file ? g_mapped_file_get_length(file) : 0;
  const char *data = total > LONGEST_PREFIX ? g_mapped_file_get_contents(file) : NULL;
  if (!data || memcmp(data, MAGIC_OF_NUMPY, strlen(MAGIC_OF_NUMPY)) != 0)
    return false;
  guint32 length = 0;
  size_t prefix = LENGTH_AT + (data[VERSION_AT] == 1 ? sizeof(guint16) : sizeof length);
  memcpy(&length, data + LENGTH_AT, prefix - LENGTH_AT);
  if (length > total - prefix)
    return false;
  g_autofree char *header = g_strndup(data + prefix, length);
  size_t size = 0;
  size_t count = 0;
  if (!read_header(header, &size, &count) || !container_has_room(count) ||
      count * size != total - prefix - length)
    return false;
  BmoaType type = size == sizeof(double)  ? BMOA_TYPE_DOUBLE
                  : size == sizeof(float) ? BMOA_TYPE_FLOAT
                                          : BMOA_TYPE_HALF;
  container_add(container, "", type, data + prefix + length, size, count);
  g_string_append(container->listing, header);
  return true;
}
