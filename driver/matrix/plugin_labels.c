/* An analysis needs about twenty builds. So that kernels and cases share them, one program holds
 * all kernels that a configuration changed, and one run computes all their cases of a seed. Its
 * analysis counts for an instance only if both of its sides have the instance's bits. Where they
 * have not, or where the kernels do not compile together, the kernel is analysed alone. */
#include "matrix/plugin_labels.h"

#include "explain/explain.h"
#include "support/parallel.h"
#include "variants/flags.h"

/* Keeps a run's command short, and an analysis cheap. */
enum { MAX_ROWS_IN_A_RUN = 64 };

/* An instance that deviates. */
typedef struct {
  const Case *which;
  const json_t *record;
  json_t *labels; /* its new records; NULL until an analysis counts */
} Row;

/* The rows of one compiler and configuration. */
typedef struct {
  const Experiment *experiment;
  unsigned instance; /* within a case */
  GArray *rows;
} Group;

static char *write_joint_source(const Experiment *experiment, const GPtrArray *kernels,
                                GError **error) {
  g_autoptr(GString) text = g_string_new("#include \"kernel.h\"\n");
  g_autoptr(GString) names = g_string_new(NULL);
  for (guint i = 0; i < kernels->len; i++) {
    g_string_append_printf(text, "#define kernel kernel_%u\n#include \"%s\"\n#undef kernel\n", i,
                           ((const Kernel *)kernels->pdata[i])->source);
    g_string_append_printf(names, "kernel_%u, ", i);
  }
  g_string_append_printf(text,
                         "extern size_t kernel_choice;\n"
                         "real (*kernel_table[])(size_t, const real *, const real *) = {%s};\n"
                         "real kernel(size_t n, const real *x, const real *y) {\n"
                         "  return kernel_table[kernel_choice](n, x, y);\n"
                         "}\n",
                         names->str);
  return store_text(experiment->results->store, "kernels.c", text->str, error);
}

static bool has_same(const json_t *a, const json_t *b, const char *key) {
  return json_equal(record_numerics(a, key), record_numerics(b, key));
}

static void keep_record(Row *row, json_t *record, const char *subject, const char *command) {
  record_set_context(record, "subject", json_string(subject));
  record_set_context(record, "compiler", json_incref(record_context(row->record, "compiler")));
  record_set_context(record, "configuration",
                     json_incref(record_context(row->record, "configuration")));
  record_set_context(record, "run", json_text(command));
  case_set_keys(row->which, record);
  json_array_append(row->labels, record);
}

static bool analyse_row(const Experiment *experiment, Engine *engine, const char *command, Row *row,
                        GError **error) {
  g_autofree char *output = case_output(row->which);
  ExplainOptions options = {.depth = DEPTH_MECHANISM,
                            .reference = USE_NONE,
                            .label_only = true,
                            .all_pairs = true,
                            .only = (char *[]){output, NULL},
                            .timeout = experiment->engine->timeout};
  g_autoptr(Explanation) explanation = explain(engine, NULL, experiment->results, &options, error);
  if (!explanation)
    return false;
  if (!has_same(explanation->program, row->record, "strict_bits") ||
      !has_same(explanation->program, row->record, "candidate_bits"))
    return true;
  row->labels = json_array();
  keep_record(row, explanation->program, "finer", command);
  g_autoptr(json_t) pairs = records_about(explanation->records, "mechanism");
  for (size_t i = 0; i < json_array_size(pairs); i++)
    keep_record(row, json_array_get(pairs, i), "finer-pair", command);
  return true;
}

/* `kernels` are those of `build`, and `rows` go into one run. */
static bool analyse_run(const Experiment *experiment, const Build *build, GPtrArray *kernels,
                        Row **rows, guint count, GError **error) {
  g_autoptr(GString) setting = g_string_new(NULL);
  for (guint i = 0; i < count; i++) {
    guint choice = 0;
    g_ptr_array_find(kernels, rows[i]->which->kernel, &choice);
    case_append_to_setting(rows[i]->which, choice, setting);
  }
  g_autofree char *command = NULL;
  g_autoptr(Runner) runner = experiment_runner_with(experiment, setting->str, &command, error);
  g_autoptr(Engine) engine =
      runner ? engine_derive(experiment->engine, build, runner, error) : NULL;
  for (guint i = 0; engine && i < count; i++)
    if (!analyse_row(experiment, engine, command, rows[i], error))
      return false;
  return engine != NULL;
}

/* Analyses the rows that are left: those of `only`, or if that is NULL, all that can be joined. */
static bool analyse(const Group *group, const Kernel *only, GError **error) {
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  g_autoptr(GPtrArray) kernels = g_ptr_array_new();
  for (guint i = 0; i < group->rows->len; i++) {
    Row *row = &g_array_index(group->rows, Row, i);
    const Kernel *kernel = row->which->kernel;
    if (row->labels || (only ? kernel != only : *kernel->flags.common != NULL))
      continue;
    g_ptr_array_add(rows, row);
    if (!g_ptr_array_find(kernels, kernel, NULL))
      g_ptr_array_add(kernels, (gpointer)kernel);
  }
  if (kernels->len < (only ? 1 : 2))
    return true;

  ProgramSpec spec =
      spec_of_instance(group->experiment->design, kernels->pdata[0], group->instance);
  g_autofree char *source =
      only ? g_strdup(spec.source) : write_joint_source(group->experiment, kernels, error);
  if (!source)
    return false;
  spec.source = source;
  const Build *build = experiment_build(group->experiment, &spec);
  for (guint first = 0; first < rows->len; first += MAX_ROWS_IN_A_RUN)
    if (!analyse_run(group->experiment, build, kernels, (Row **)rows->pdata + first,
                     MIN(rows->len - first, MAX_ROWS_IN_A_RUN), error))
      return false;
  return true;
}

static bool analyse_group(unsigned index, void *groups, GError **error) {
  const Group *group = &g_array_index((GArray *)groups, Group, index);
  const GPtrArray *kernels = group->experiment->design->kernels;
  g_autoptr(GError) clash = NULL;
  analyse(group, NULL, &clash);
  for (size_t i = 0; i < kernels->len; i++) {
    if (!analyse(group, kernels->pdata[i], error)) {
      g_prefix_error(
          error, "cannot take kernel %s apart: ", ((const Kernel *)kernels->pdata[i])->entry.name);
      return false;
    }
  }
  return true;
}

static void row_clear(gpointer row) {
  json_decref(((Row *)row)->labels);
}

static void group_clear(gpointer group) {
  g_array_unref(((Group *)group)->rows);
}

static GArray *make_groups(const Experiment *experiment, json_t *const *by_case) {
  const Design *design = experiment->design;
  GArray *groups = g_array_new(FALSE, FALSE, sizeof(Group));
  g_array_set_clear_func(groups, group_clear);
  for (unsigned i = 0; i < design_instances_in_a_case(design); i++) {
    Group group = {experiment, i, g_array_new(FALSE, FALSE, sizeof(Row))};
    g_array_set_clear_func(group.rows, row_clear);
    g_array_append_val(groups, group);
  }
  for (guint c = 0; c < design->cases->len; c++) {
    const Case *which = &g_array_index(design->cases, Case, c);
    g_autoptr(json_t) instances = records_about(by_case[c], "instance");
    for (unsigned i = 0; i < json_array_size(instances); i++) {
      Row row = {which, json_array_get(instances, i), NULL};
      if (json_integer_value(record_numerics(row.record, "deviating")) > 0 &&
          compiler_takes_plugin(spec_of_instance(design, which->kernel, i).compiler, NULL))
        g_array_append_val(g_array_index(groups, Group, i).rows, row);
    }
  }
  return groups;
}

bool plugin_labels_add_records(const Experiment *experiment, json_t *const *by_case,
                               GError **error) {
  g_autoptr(GArray) groups = make_groups(experiment, by_case);
  if (!parallel_for(groups->len, analyse_group, groups, error))
    return false;
  const Case *first = &g_array_index(experiment->design->cases, Case, 0);
  for (guint g = 0; g < groups->len; g++) {
    const GArray *rows = g_array_index(groups, Group, g).rows;
    for (guint i = 0; i < rows->len; i++) {
      const Row *row = &g_array_index(rows, Row, i);
      json_array_extend(by_case[row->which - first], row->labels);
    }
  }
  return true;
}
