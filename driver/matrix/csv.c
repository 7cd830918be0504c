/* Writes the linked tables beside the records. */
#include "matrix/tables.h"
#include "support/files.h"

#define FOLDER "tables"
#define MARKER ".bmoa-tables"

/* Words of an array are separated by spaces, as are the KEY=VALUE of an object. */
static void append_plain(GString *text, json_t *value) {
  const char *key = NULL;
  json_t *part = NULL;
  const char *separator = "";
  json_object_foreach (value, key, part) {
    g_string_append_printf(text, "%s%s=", separator, key);
    append_plain(text, part);
    separator = " ";
  }
  for (size_t i = 0; i < json_array_size(value); i++) {
    g_string_append(text, i ? " " : "");
    append_plain(text, json_array_get(value, i));
  }
  g_autofree char *literal =
      json_is_number(value) || json_is_boolean(value) ? json_dumps(value, JSON_ENCODE_ANY) : NULL;
  if (literal || json_is_string(value))
    g_string_append(text, literal ? literal : json_string_value(value));
}

/* A spreadsheet would run "-O2" or "=1+1" as a formula. After an apostrophe it is text. */
static bool needs_apostrophe(const char *cell) {
  return *cell && strchr("-=+@\t\r'", *cell) &&
         !g_regex_match_simple("^[-+](\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?\\z", cell, G_REGEX_RAW,
                               0);
}

static void append_cell(GString *csv, json_t *value, CsvForm form) {
  g_autoptr(GString) cell = g_string_new(NULL);
  append_plain(cell, value);
  if (form == CSV_GUARDED && needs_apostrophe(cell->str))
    g_string_prepend_c(cell, '\'');
  const char *quote = strpbrk(cell->str, ",\"\r\n") ? "\"" : "";
  g_string_replace(cell, "\"", "\"\"", 0);
  g_string_append_printf(csv, "%s%s%s", quote, cell->str, quote);
}

static void append_line(GString *csv, json_t *row, bool as_header, CsvForm form) {
  const char *column = NULL;
  json_t *value = NULL;
  const char *separator = "";
  json_object_foreach (row, column, value) {
    g_string_append(csv, separator);
    if (as_header)
      g_string_append(csv, column);
    else
      append_cell(csv, value, form);
    separator = ",";
  }
  g_string_append_c(csv, '\n');
}

bool tables_check_place(const char *directory, GError **error) {
  g_autofree char *folder = g_build_filename(directory, FOLDER, NULL);
  g_autofree char *marker = g_build_filename(folder, MARKER, NULL);
  return !g_file_test(folder, G_FILE_TEST_EXISTS) || g_file_test(marker, G_FILE_TEST_EXISTS) ||
         fail(error,
              "%s already holds a '" FOLDER "' that bmoa did not write; choose another --out",
              directory);
}

char *table_to_csv(const json_t *table, CsvForm form) {
  GString *csv = g_string_new(NULL);
  if (json_array_size(table))
    append_line(csv, json_array_get(table, 0), true, form);
  for (size_t i = 0; i < json_array_size(table); i++)
    append_line(csv, json_array_get(table, i), false, form);
  return g_string_free(csv, FALSE);
}

char *table_path(const char *directory, const char *name) {
  return g_strconcat(directory, "/" FOLDER "/", name, ".csv", NULL);
}

bool tables_write(const json_t *tables, const char *directory, GError **error) {
  g_autofree char *folder = g_build_filename(directory, FOLDER, NULL);
  g_autofree char *marker = g_build_filename(folder, MARKER, NULL);
  if (!make_directory(folder, error) ||
      !write_text(marker, "bmoa matrix replaces these tables.\n", error))
    return false;
  const char *name = NULL;
  json_t *table = NULL;
  json_object_foreach ((json_t *)tables, name, table) {
    g_autofree char *csv = table_to_csv(table, CSV_GUARDED);
    g_autofree char *path = table_path(directory, name);
    if (!write_text(path, csv, error))
      return false;
  }
  return true;
}
