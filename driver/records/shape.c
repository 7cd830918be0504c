#include "records/shape.h"

#include "records/record.h"
#include "records/seal.h"

/* Parts are PATH:TYPE, separated by spaces. A * in a path stands for each element of an array. */
static const struct {
  const char *subject; /* NULL for all */
  const char *parts;
} shapes[] = {
    {NULL, "id:text baseline:text mechanism:text outcome:text numerics:object evidence:object "
           "context.subject:text"},
    {"program", "numerics.compared:count numerics.deviating:count numerics.counts:object "
                "context.directory:text"},
    {"output", "numerics.id:text"},
    {"repeats", "numerics.runs:count numerics.unstable.*.id:text"},
    {"mechanism", "context.tested:text context.direction:text context.role:text"},
    {"culprit", "context.file:text context.lines.*:count context.mechanisms.*:text "
                "context.source.*.line:count context.source.*.text:text"},
    {"fix", "context.compile_flags.*.flags:text"},
    {"alternative", "context.compile_flags.*.flags:text"},
    {"ablation", "context.compiler:text context.configuration:text context.input:text"},
    {"snapshot", "context.kind:text context.function:text context.symbol:text context.source:text "
                 "context.lines.*.file:text context.lines.*.line:count"},
    {"gate", "context.functions:count context.root:text"},
};

static bool has_type(const json_t *value, const char *type) {
  if (g_str_has_prefix(type, "count"))
    return json_is_integer(value) && json_integer_value(value) >= 0;
  return g_str_has_prefix(type, "text") ? json_is_string(value) : json_is_object(value);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a path in the table
static bool has_part(const json_t *value, const char *part) {
  size_t length = strcspn(part, ".:");
  const char *rest = part + length + 1;
  bool is_last = part[length] == ':';
  if (*part != '*') {
    const json_t *inner = json_object_getn(value, part, length);
    return is_last ? has_type(inner, rest) : has_part(inner, rest);
  }
  for (size_t i = 0; i < json_array_size(value); i++) {
    const json_t *element = json_array_get(value, i);
    if (!(is_last ? has_type(element, rest) : has_part(element, rest)))
      return false;
  }
  return json_is_array(value);
}

static bool check_shape(const json_t *record, GError **error) {
  const char *subject = json_string_value(record_context(record, "subject"));
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    if (shapes[i].subject && g_strcmp0(shapes[i].subject, subject) != 0)
      continue;
    for (const char *part = shapes[i].parts; *part; part += strspn(part, " ")) {
      if (!has_part(record, part))
        return fail(error, "its %.*s is missing or of the wrong type", (int)strcspn(part, ":"),
                    part);
      part += strcspn(part, " ");
    }
  }
  return true;
}

static bool check_seal(const json_t *record, size_t count, GError **error) {
  if (!json_object_get(record, "seal"))
    return true;
  g_autofree char *seal = seal_of_record(record, count);
  return g_strcmp0(seal, json_get_text(record, "seal")) == 0 ||
         fail(error, "its seal is broken: it, or the number of records, has changed");
}

bool records_check(const json_t *records, GError **error) {
  g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
  size_t count = json_array_size(records);
  for (size_t i = 0; i < count; i++) {
    const json_t *record = json_array_get(records, i);
    if (!check_shape(record, error) || !check_seal(record, count, error) ||
        (!g_hash_table_add(ids, (char *)json_get_text(record, "id")) &&
         !fail(error, "an earlier record has the same id"))) {
      g_prefix_error(error, "record %zu is damaged: ", i + 1);
      return false;
    }
  }
  return true;
}
