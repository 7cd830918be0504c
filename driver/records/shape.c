#include "records/shape.h"

#include "records/record.h"
#include "records/seal.h"
#include "support/files.h"
#include "support/install.h"

static bool has_type(const json_t *value, const char *type) {
  static const char *const names[] = {[JSON_OBJECT] = "object",
                                      [JSON_ARRAY] = "array",
                                      [JSON_STRING] = "string",
                                      [JSON_INTEGER] = "integer",
                                      [JSON_NULL] = NULL};
  return !type || g_strcmp0(type, names[json_typeof(value)]) == 0;
}

static bool is_listed(const json_t *value, const json_t *choices) {
  for (size_t i = 0; i < json_array_size(choices); i++)
    if (json_equal(value, json_array_get(choices, i)))
      return true;
  return !choices;
}

/* Puts the name of a part before those within it. Returns false. */
static bool blame(GString *where, const char *name) {
  if (where) {
    g_string_prepend(where, where->len ? "." : "");
    g_string_prepend(where, name);
  }
  return false;
}

/* `where`, if given, receives the path of the part that does not fit. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the schema
static bool fits(const json_t *value, const json_t *schema, GString *where) {
  const json_t *minimum = json_object_get(schema, "minimum");
  if (!has_type(value, json_get_text(schema, "type")) ||
      !is_listed(value, json_object_get(schema, "enum")) ||
      (minimum && json_number_value(value) < json_number_value(minimum)))
    return false;
  size_t i = 0;
  const char *name = NULL;
  json_t *part = NULL;
  json_array_foreach (json_object_get(schema, "required"), i, part)
    if (!json_object_get(value, json_string_value(part)))
      return blame(where, json_string_value(part));
  json_object_foreach (json_object_get(schema, "properties"), name, part)
    if (json_object_get(value, name) && !fits(json_object_get(value, name), part, where))
      return blame(where, name);
  json_array_foreach (value, i, part)
    if (!fits(part, json_object_get(schema, "items"), where))
      return blame(where, "*");
  json_array_foreach (json_object_get(schema, "allOf"), i, part)
    if (fits(value, json_object_get(part, "if"), NULL) &&
        !fits(value, json_object_get(part, "then"), where))
      return false;
  return true;
}

static bool check_shape(const json_t *record, const json_t *schema, GError **error) {
  g_autoptr(GString) where = g_string_new(NULL);
  return fits(record, json_object_get(json_object_get(schema, "$defs"), "readable"), where) ||
         fail(error, "its %s is missing or of the wrong type", where->len ? where->str : "id");
}

static bool check_seal(const json_t *record, size_t count, GError **error) {
  if (!json_object_get(record, "seal"))
    return true;
  g_autofree char *seal = seal_of_record(record, count);
  return g_strcmp0(seal, json_get_text(record, "seal")) == 0 ||
         fail(error, "its seal is broken: it, or the number of records, has changed");
}

bool records_check(const json_t *records, GError **error) {
  g_autofree char *path = install_path("share/bmoa/records.schema.json");
  g_autoptr(json_t) schema = read_json(path, error);
  if (!schema)
    return false;
  g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
  size_t count = json_array_size(records);
  for (size_t i = 0; i < count; i++) {
    const json_t *record = json_array_get(records, i);
    if (!check_shape(record, schema, error) || !check_seal(record, count, error) ||
        (!g_hash_table_add(ids, (char *)json_get_text(record, "id")) &&
         !fail(error, "an earlier record has the same id"))) {
      g_prefix_error(error, "record %zu is damaged: ", i + 1);
      return false;
    }
  }
  return true;
}
