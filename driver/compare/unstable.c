#include "compare/unstable.h"

#include "compare/text_scan.h"

char *unstable_series_key(const Series *series) {
  return g_strconcat("value ", series->process->prefix, series->key, NULL);
}

/* Lines that are a bare number have only their place to tell a timing from a result. */
char *unstable_number_key(const TextChange *text) {
  return g_strdup_printf("%" G_GINT64_MODIFIER "x %zu", text->wording,
                         is_lone_number(text->lines[0]) ? text->line_number : text->column);
}

char *unstable_folder_key(const FilePair *pair) {
  g_autofree char *folder = g_path_get_dirname(pair->key);
  return g_strconcat("names in ", folder, NULL);
}

const json_t *unstable_series(const Comparator *comparator, const Series *series) {
  g_autofree char *key = unstable_series_key(series);
  return json_object_get(comparator->unstable, key);
}

static bool includes(const json_t *sorted, size_t number) {
  size_t low = 0;
  for (size_t high = json_array_size(sorted); low < high;) {
    size_t middle = low + (high - low) / 2;
    size_t found = (size_t)json_integer_value(json_array_get(sorted, middle));
    if (found == number)
      return true;
    if (found < number)
      low = middle + 1;
    else
      high = middle;
  }
  return json_is_true(sorted);
}

bool is_unstable_element(const json_t *entry, unsigned column, size_t index) {
  if (!json_is_object(entry))
    return json_is_true(entry);
  char key[16];
  g_snprintf(key, sizeof key, "%u", column);
  return includes(json_object_get(entry, key), index);
}

bool is_unstable_text(const json_t *entry, const TextChange *text) {
  if (!entry)
    return false;
  if (text->kind == TEXT_WORDING)
    return is_unstable_wording(entry, text->lines[0]) && is_unstable_wording(entry, text->lines[1]);
  g_autofree char *key = text->kind == TEXT_ORDER ? g_strdup("order") : unstable_number_key(text);
  return json_object_get(entry, key) ||
         (text->kind == TEXT_NUMBER && json_is_array(json_object_get(entry, "lines")) &&
          is_unstable_wording(entry, text->lines[0]));
}

bool is_unstable_wording(const json_t *entry, Span line) {
  const json_t *globs = json_object_get(entry, "lines");
  if (!json_is_array(globs) || !line.data)
    return json_is_true(globs);
  g_autofree char *text = g_utf8_make_valid(line.data, (gssize)line.size);
  size_t i;
  const json_t *glob;
  json_array_foreach (globs, i, glob)
    if (json_is_string(glob) && g_pattern_match_simple(json_string_value(glob), text))
      return true;
  return false;
}

bool is_unstable_byte(const json_t *entry, size_t offset) {
  return includes(json_object_get(entry, "words"), offset / UNSTABLE_WORD_SIZE);
}

bool is_unstable_folder(const Comparator *comparator, const FilePair *pair) {
  g_autofree char *key = unstable_folder_key(pair);
  return json_object_get(comparator->unstable, key) != NULL;
}
