#include "snapshot/notes.h"

char *numbers_format(const GArray *numbers) {
  GString *text = g_string_new(NULL);
  guint size = g_array_get_element_size((GArray *)numbers);
  for (guint i = 0; i < numbers->len; i++) {
    guint64 number = 0;
    memcpy(&number, numbers->data + (size_t)i * size, size);
    g_string_append_printf(text, "%s%" G_GINT64_MODIFIER "x", i ? " " : "", number);
  }
  return g_string_free(text, !numbers->len);
}

GArray *numbers_parse(const char *text, guint element_size) {
  GArray *numbers = g_array_new(FALSE, FALSE, element_size);
  for (char *end = NULL; text; text = end) {
    guint64 number = g_ascii_strtoull(text, &end, 16);
    if (end == text)
      break;
    g_array_append_vals(numbers, &number, 1);
  }
  return numbers;
}

static void *load_lines(void *path, GError **error G_GNUC_UNUSED) {
  g_autofree char *text = NULL;
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
  if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
    g_file_get_contents(path, &text, NULL, NULL);
  for (char *rest = text; rest;)
    g_ptr_array_add(lines, g_strdup(g_strstrip(strsep(&rest, "\n"))));
  return lines;
}

const char *source_line(Store *store, Place place) {
  g_autofree char *key = g_strconcat("lines of ", place.file, NULL);
  const GPtrArray *lines = store_remember(store, key, load_lines, (char *)place.file,
                                          (GDestroyNotify)g_ptr_array_unref, NULL);
  return place.line > 0 && (guint)place.line <= lines->len ? lines->pdata[place.line - 1] : NULL;
}

guint32 source_line_digest(Store *store, Place place) {
  guint64 digest = 0;
  for (const char *at = source_line(store, place); at && *at && !g_str_has_prefix(at, "//"); at++)
    if (!g_ascii_isspace(*at))
      digest = hash_bytes(digest, at, 1);
  return digest & SHORT_HASH_MASK;
}
