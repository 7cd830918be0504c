#include "matrix/findings.h"

#include "compare/outcome.h"
#include "matrix/tables.h"
#include "records/record.h"

#include <math.h>

#define FOR_EACH_ROW(row, table)                                                                   \
  for (size_t row##_index = 0; ((row) = json_array_get(table, row##_index)); row##_index++)

static bool is(const json_t *row, const char *column, const char *text) {
  return g_strcmp0(json_get_text(row, column), text) == 0;
}

static void add_to(json_t *counts, const char *key, int amount) {
  json_object_set_new(counts, key, json_integer(json_get_int(counts, key) + amount));
}

static int sum_of(const json_t *table, const char *column) {
  int sum = 0;
  json_t *row = NULL;
  FOR_EACH_ROW (row, table)
    sum += json_get_int(row, column);
  return sum;
}

/* The rows whose `column` is `text`; for a NULL text, those where it is a number above zero. */
static json_t *rows_where(const json_t *table, const char *column, const char *text) {
  json_t *rows = json_array();
  json_t *row = NULL;
  FOR_EACH_ROW (row, table)
    if (text ? is(row, column, text) : json_get_int(row, column) > 0)
      json_array_append(rows, row);
  return rows;
}

static int count_where(const json_t *table, const char *column, const char *text) {
  g_autoptr(json_t) rows = rows_where(table, column, text);
  return (int)json_array_size(rows);
}

static int count_distinct(const json_t *table, const char *columns) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  json_t *row = NULL;
  FOR_EACH_ROW (row, table)
    g_hash_table_add(seen, row_key(row, columns));
  return (int)g_hash_table_size(seen);
}

/* Table 4. The finer analyses are no part of the paper's design, so they are left out. */
static json_t *record_classes(const json_t *records) {
  json_t *classes = json_pack("{si si si si si si si}", "numerical-reference", 0, "strict-fp", 0,
                              "mechanism-local", 0, "reproducibility", 0, "across-compiler", 0,
                              "total", 0, "unresolved", 0);
  json_t *record = NULL;
  FOR_EACH_ROW (record, records) {
    const json_t *context = record_whole_context(record);
    if (is(context, "subject", "finer") || is(context, "subject", "finer-pair"))
      continue;
    add_to(classes, json_get_text(record, "baseline"), 1);
    add_to(classes, "total", 1);
    add_to(classes, "unresolved",
           is(record, "mechanism", "unknown") || is(record, "mechanism", "ambiguous") ||
               is(record, "outcome", "unknown"));
  }
  return classes;
}

/* A line of Table 5. Outcomes count only the rows that deviate. */
static json_t *tally(const json_t *table) {
  g_autoptr(json_t) deviating = rows_where(table, "deviates", NULL);
  json_t *counts = json_pack("{si si}", "rows", (int)json_array_size(table), "nonzero",
                             (int)json_array_size(deviating));
  for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
    add_to(counts, outcome_name(outcome), count_where(deviating, "outcome", outcome_name(outcome)));
  return counts;
}

/* Without the instruction, a pair that does not differ says nothing about contraction. */
static bool cannot_act(const json_t *study, const json_t *configuration, const json_t *tables) {
  g_autoptr(json_t) listings = rows_where(json_object_get(tables, "assembly"), "configuration",
                                          json_get_text(configuration, "name"));
  return is(configuration, "mechanism", "contraction") && sum_of(listings, "fma") == 0 &&
         json_is_false(json_object_get(json_object_get(study, "target"), "fma"));
}

/* A NaN against a number has no distance, and matters most. */
static double size_of(gconstpointer row) {
  const json_t *ulps = json_object_get(*(json_t *const *)row, "ulps");
  return json_is_number(ulps) ? json_number_value(ulps) : INFINITY;
}

static int larger_first(gconstpointer a, gconstpointer b) {
  return (size_of(a) < size_of(b)) - (size_of(a) > size_of(b));
}

static json_t *deviations_by_size(const json_t *table) {
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  json_t *row = NULL;
  FOR_EACH_ROW (row, table)
    if (json_get_int(row, "deviates"))
      g_ptr_array_add(rows, row);
  g_ptr_array_sort(rows, larger_first);
  json_t *sorted = json_array();
  for (guint i = 0; i < rows->len; i++)
    json_array_append(sorted, rows->pdata[i]);
  return sorted;
}

/* A bar and a line of the heat map of Figure 2, and this configuration's part of Table 6. */
static json_t *describe_configuration(const json_t *study, const json_t *configuration,
                                      const json_t *tables) {
  const char *name = json_get_text(configuration, "name");
  g_autoptr(json_t) rows =
      rows_where(json_object_get(tables, "combinations"), "configuration", name);
  if (json_array_size(rows) == 0)
    return NULL;
  json_t *deviations = deviations_by_size(rows);
  json_t *by_input = json_object();
  const char *input = NULL;
  json_t *unused = NULL;
  json_object_foreach (json_object_get(study, "inputs"), input, unused)
    add_to(by_input, input, count_where(deviations, "input", input));
  json_t *description = json_pack(
      "{ss ss?}", "configuration", name, "empty",
      cannot_act(study, configuration, tables) ? "the target has no FMA instruction" : NULL);
  json_object_update_new(description, tally(rows));
  json_object_set_new(description, "by_input", by_input);
  json_object_set_new(description, "deviations", deviations);
  return description;
}

/* How many instances the reference `kind` judges as MPFR does, and how many the opposite way. */
static json_t *agreement(const json_t *outcomes, const char *kind) {
  g_autoptr(json_t) by_mpfr = json_object();
  json_t *counts = json_pack("{si si si}", "instances", 0, "agree", 0, "reversed", 0);
  json_t *row = NULL;
  FOR_EACH_ROW (row, outcomes) {
    g_autofree char *key = row_key(row, "compiler configuration kernel case");
    if (is(row, "kind", "mpfr"))
      json_object_set(by_mpfr, key, row);
    const json_t *mpfr = json_object_get(by_mpfr, key);
    if (!mpfr || !is(row, "kind", kind))
      continue;
    add_to(counts, "instances", 1);
    add_to(counts, "agree", is(mpfr, "outcome", json_get_text(row, "outcome")));
    add_to(counts, "reversed",
           (is(mpfr, "outcome", "improvement") && is(row, "outcome", "degradation")) ||
               (is(mpfr, "outcome", "degradation") && is(row, "outcome", "improvement")));
  }
  return counts;
}

/* Table 7. */
static json_t *checks_of(const json_t *tables) {
  const json_t *outcomes = json_object_get(tables, "reference-outcomes");
  const json_t *assembly = json_object_get(tables, "assembly");
  return json_pack(
      "{so so si si si si si si}", "wide", agreement(outcomes, "wide"), "stable",
      agreement(outcomes, "stable"), "varying_instances",
      count_where(json_object_get(tables, "reproducibility"), "mechanism", "nondeterminism"),
      "cross_compiler_deviations", sum_of(json_object_get(tables, "cross-compiler"), "deviates"),
      "assembly_files", (int)json_array_size(assembly), "with_fma",
      count_where(assembly, "fma", NULL), "with_vector", count_where(assembly, "vector", NULL),
      "with_reciprocal_estimate", count_where(assembly, "reciprocal_estimate", NULL));
}

static json_t *sizes_of(const json_t *tables) {
  static const struct {
    const char *key, *table;
  } sizes[] = {{"cases", "inputs"},
               {"instances", "reproducibility"},
               {"ablation_rows", "attribution"},
               {"distinct_combinations", "combinations"},
               {"cross_compiler_pairs", "cross-compiler"},
               {"binaries", "builds"}};
  json_t *counts = json_object();
  for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
    add_to(counts, sizes[i].key, (int)json_array_size(json_object_get(tables, sizes[i].table)));
  add_to(counts, "distinct_binaries", count_distinct(json_object_get(tables, "builds"), "program"));
  add_to(counts, "executions", sum_of(json_object_get(tables, "reproducibility"), "runs"));
  return counts;
}

json_t *findings_of(const json_t *records) {
  const json_t *study = tables_study(records);
  if (!study)
    return NULL;
  g_autoptr(json_t) tables = tables_of(records);
  json_t *configurations = json_array();
  json_t *configuration = NULL;
  FOR_EACH_ROW (configuration, json_object_get(study, "configurations"))
    json_array_append_new(configurations, describe_configuration(study, configuration, tables));

  json_t *findings =
      json_pack("{si ss? sO? sO? sO?}", "schema", RECORD_SCHEMA, "target",
                json_get_text(json_object_get(study, "target"), "name"), "type",
                json_object_get(study, "type"), "compilers", json_object_get(study, "compilers"),
                "shadow_compiler", json_object_get(study, "shadow_compiler"));
  json_object_update_new(findings, sizes_of(tables));
  json_object_update_new(
      findings,
      json_pack(
          "{so s{so so} so so so so sO?}", "record_classes", record_classes(records), "ablations",
          "raw", tally(json_object_get(tables, "attribution")), "distinct",
          tally(json_object_get(tables, "combinations")), "configurations", configurations,
          "checks", checks_of(tables), "cross_compiler_differences",
          deviations_by_size(json_object_get(tables, "cross-compiler")), "unstable",
          rows_where(json_object_get(tables, "reproducibility"), "mechanism", "nondeterminism"),
          "cost", json_object_get(study, "cost")));
  return findings;
}
