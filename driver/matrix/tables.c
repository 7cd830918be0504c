#include "matrix/tables.h"

#include "compare/attribution.h"
#include "records/record.h"

/* Columns are NAME=PATH, or just a PATH that ends in the name. */
#define BUILD_KEYS "context.compiler context.configuration context.kernel "
#define KEYS "record=id " BUILD_KEYS "context.case "
#define DIFFERENCE                                                                                 \
  "deviates=numerics.deviating numerics.absolute numerics.relative numerics.ulps "                 \
  "numerics.mismatch "
#define PAIR                                                                                       \
  "base=numerics.strict_decimal base_bits=numerics.strict_bits value=numerics.candidate_decimal "  \
  "bits=numerics.candidate_bits " DIFFERENCE
#define VERDICT                                                                                    \
  "outcome base_error=numerics.strict_error error=numerics.candidate_error numerics.reason "

static const struct {
  const char *name, *subject;
  const char *unique; /* the columns that tell rows apart, where several records give one row */
  const char *columns;
} layouts[] = {
    {"inputs", "repeats", "kernel case",
     "context.kernel context.case context.input context.seed evidence.input.count "
     "evidence.input.hash evidence.input.file"},
    {"builds", "repeats", "compiler configuration kernel",
     BUILD_KEYS
     "context.flags context.object evidence.repeats.0.program commands=evidence.repeats.0.variant"},
    {"assembly", "repeats", "compiler configuration kernel",
     BUILD_KEYS "evidence.assembly.file evidence.assembly.fma evidence.assembly.vector "
                "evidence.assembly.reciprocal_estimate"},
    {"raw-outputs", "instance", NULL, KEYS PAIR "mechanism " VERDICT "evidence.changed.run"},
    {"attribution", "ablation", NULL,
     KEYS "context.input context.seed source_pair_baseline=context.pair " PAIR
          "mechanism " VERDICT},
    {"references", "reference", "kernel case kind",
     "context.kernel context.case kind=context.reference precision=numerics.reference_bits "
     "value=numerics.reference"},
    {"reference-outcomes", "reference", NULL, KEYS "kind=context.reference " VERDICT},
    {"reproducibility", "repeats", NULL,
     KEYS "numerics.runs mechanism numerics.unstable.0.first numerics.unstable.0.second"},
    {"cross-compiler", "compilers", NULL, KEYS "context.base_compiler " PAIR VERDICT},
};

json_t *tables_study(const json_t *records) {
  return record_context(json_array_get(records, 0), "study");
}

char *row_key(const json_t *row, const char *columns) {
  g_auto(GStrv) names = g_strsplit(columns, " ", -1);
  g_autoptr(json_t) values = json_array();
  for (char **name = names; *name; name++) {
    json_t *value = json_object_get(row, *name);
    json_array_append(values, value ? value : json_null());
  }
  return json_dumps(values, JSON_COMPACT);
}

/* Borrowed; null where the record has nothing. */
static json_t *value_at(json_t *value, const char *path) {
  while (value && *path) {
    size_t length = strcspn(path, ".");
    value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                 : json_object_getn(value, path, length);
    path += length + (path[length] == '.');
  }
  return value ? value : json_null();
}

static json_t *row_of(json_t *record, char *const *columns) {
  json_t *row = json_object();
  for (; *columns && **columns; columns++) {
    const char *equals = strchr(*columns, '=');
    const char *dot = strrchr(*columns, '.');
    const char *name = !equals && dot ? dot + 1 : *columns;
    json_object_setn(row, name, strcspn(name, "="),
                     value_at(record, equals ? equals + 1 : *columns));
  }
  return row;
}

static json_t *table_of(const json_t *records, const char *subject, const char *unique,
                        const char *layout) {
  g_autoptr(json_t) about = records_about(records, subject);
  g_auto(GStrv) columns = g_strsplit(layout, " ", -1);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  json_t *table = json_array();
  for (size_t i = 0; i < json_array_size(about); i++) {
    g_autoptr(json_t) row = row_of(json_array_get(about, i), columns);
    if (!unique || g_hash_table_add(seen, row_key(row, unique)))
      json_array_append(table, row);
  }
  return table;
}

static void add_facts(json_t *table, const char *path, json_t *value) {
  const char *key = NULL;
  json_t *part = NULL;
  bool has_entries = json_is_object(json_array_get(value, 0));
  if (!json_is_object(value) && !has_entries)
    json_array_append_new(table, json_pack("{ss sO}", "key", path, "value", value));
  json_object_foreach (value, key, part) {
    g_autofree char *below = g_strconcat(path, *path ? "/" : "", key, NULL);
    add_facts(table, below, part);
  }
  for (size_t i = 0; has_entries && i < json_array_size(value); i++) {
    g_autofree char *below =
        g_strconcat(path, "/", json_get_text(json_array_get(value, i), "name"), NULL);
    add_facts(table, below, json_array_get(value, i));
  }
}

/* For each instance that was taken apart: its label, and the role of each mechanism. */
static json_t *finer_labels(const json_t *records) {
  json_t *labels = json_object();
  for (size_t i = 0; i < json_array_size(records); i++) {
    json_t *record = json_array_get(records, i);
    const json_t *context = record_whole_context(record);
    const char *subject = json_get_text(context, "subject");
    if (!subject || !g_str_has_prefix(subject, "finer"))
      continue;
    g_autofree char *key = row_key(context, "compiler configuration kernel case");
    const char *role = json_get_text(context, "role");
    if (strcmp(subject, "finer") == 0)
      json_object_set_new(labels, key,
                          json_pack("{sO sO s{}}", "label", value_at(record, "mechanism"),
                                    "base_bits", value_at(record, "numerics.strict_bits"),
                                    "roles"));
    else if (role && strcmp(role, role_name(ROLE_NONE)) != 0)
      json_object_set_new(json_object_get(json_object_get(labels, key), "roles"),
                          json_get_text(context, "tested"), json_string(role));
  }
  return labels;
}

/* The finer label is of the step from strict, so it fits only a pair that has strict's bits. */
static void join_finer_labels(json_t *table, const json_t *labels) {
  for (size_t i = 0; i < json_array_size(table); i++) {
    json_t *row = json_array_get(table, i);
    g_autofree char *key = row_key(row, "compiler configuration kernel case");
    json_t *finer = json_object_get(labels, key);
    if (!json_equal(json_object_get(finer, "base_bits"), json_object_get(row, "base_bits")))
      finer = NULL;
    json_object_set(row, "finer_mechanism", value_at(finer, "label"));
    json_object_set(row, "finer_roles", value_at(finer, "roles"));
  }
}

/* The finer label, with the mechanisms spelled out where it is "mixed". */
static char *causes_in_words(const json_t *row) {
  const char *label = json_get_text(row, "finer_mechanism");
  if (g_strcmp0(label, "mixed") != 0)
    return g_strdup(label ? label : "-");
  GString *words = g_string_new(NULL);
  const char *mechanism = NULL;
  json_t *role = NULL;
  json_object_foreach (json_object_get(row, "finer_roles"), mechanism, role)
    if (g_strcmp0(json_string_value(role), role_name(ROLE_ENABLER)) != 0)
      g_string_append_printf(words, "%s%s", words->len ? " + " : "", mechanism);
  return g_string_free(words, FALSE);
}

/* Compilers may reach the same bits in different ways: "finer_causes" lists them by their way. */
static void add_finer_label(json_t *combination, const json_t *row) {
  json_t *ways = json_object_get(combination, "finer_causes");
  g_autofree char *causes = causes_in_words(row);
  if (!json_get_int(row, "deviates"))
    return;
  if (!json_object_get(ways, causes))
    json_object_set_new(ways, causes, json_array());
  json_array_append(json_object_get(ways, causes), json_object_get(row, "compiler"));
  if (!json_equal(json_object_get(combination, "finer_mechanism"),
                  json_object_get(row, "finer_mechanism")))
    json_object_set_new(combination, "finer_mechanism", json_null());
}

/* Compilers whose bits and labels agree give the same evidence twice, so they count once. */
static json_t *collapse(const json_t *attribution) {
  json_t *combinations = json_array();
  g_autoptr(json_t) by_key = json_object();
  for (size_t i = 0; i < json_array_size(attribution); i++) {
    json_t *row = json_array_get(attribution, i);
    g_autofree char *key =
        row_key(row, "configuration kernel case base_bits bits mechanism outcome");
    json_t *combination = json_object_get(by_key, key);
    if (!combination) {
      combination = json_pack("{s[]}", "compilers");
      json_object_update(combination, row);
      json_object_del(combination, "record");
      json_object_del(combination, "compiler");
      json_object_del(combination, "finer_roles");
      json_object_set_new(combination, "finer_causes", json_object());
      json_object_set(by_key, key, combination);
      json_array_append_new(combinations, combination);
    }
    json_array_append(json_object_get(combination, "compilers"), json_object_get(row, "compiler"));
    add_finer_label(combination, row);
  }
  return combinations;
}

json_t *tables_of(const json_t *records) {
  json_t *tables = json_pack("{s[]}", "environment");
  add_facts(json_object_get(tables, "environment"), "", tables_study(records));
  for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
    json_object_set_new(
        tables, layouts[i].name,
        table_of(records, layouts[i].subject, layouts[i].unique, layouts[i].columns));
  g_autoptr(json_t) labels = finer_labels(records);
  join_finer_labels(json_object_get(tables, "raw-outputs"), labels);
  join_finer_labels(json_object_get(tables, "attribution"), labels);
  json_object_set_new(tables, "combinations", collapse(json_object_get(tables, "attribution")));
  return tables;
}
