#include "matrix/matrix.h"

#include "matrix/assembly.h"
#include "matrix/case.h"
#include "matrix/plugin_labels.h"
#include "matrix/samples.h"
#include "records/record.h"
#include "support/parallel.h"
#include "support/progress.h"

typedef struct {
  const Experiment *experiment;
  json_t **by_case;
} Cases;

static bool run_case(unsigned index, void *data, GError **error) {
  const Cases *cases = data;
  cases->by_case[index] = case_records(
      cases->experiment, &g_array_index(cases->experiment->design->cases, Case, index), error);
  return cases->by_case[index] != NULL;
}

static bool run_stages(const Experiment *experiment, json_t **by_case, GError **error) {
  progress_step("making the inputs");
  if (!samples_serialize(experiment, error))
    return false;
  progress_step("building the kernels");
  if (!assembly_build_all(experiment, error))
    return false;
  progress_step("running the cases and their references");
  if (!parallel_for(experiment->design->cases->len, run_case, &(Cases){experiment, by_case}, error))
    return false;
  progress_step("taking the deviations apart");
  progress_hold();
  return plugin_labels_add_records(experiment, by_case, error);
}

json_t *matrix_run(const Design *design, Results *results, double timeout, GError **error) {
  g_autoptr(Experiment) experiment = experiment_new(design, results, timeout, error);
  g_autoptr(GPtrArray) by_case = g_ptr_array_new_with_free_func(json_release);
  g_ptr_array_set_size(by_case, (gint)design->cases->len);
  if (!experiment || !run_stages(experiment, (json_t **)by_case->pdata, error))
    return NULL;

  json_t *records = json_array();
  for (guint c = 0; c < by_case->len; c++)
    for (size_t i = 0; i < json_array_size(by_case->pdata[c]); i++)
      record_adopt(records, json_array_get(by_case->pdata[c], i));
  json_t *study = design_to_json(design);
  json_object_update_new(study, json_pack("{so so so so}", "directory", json_text(experiment->root),
                                          "run", json_text(experiment->command), "shadow_compiler",
                                          experiment->shadow_compiler
                                              ? compiler_to_json(experiment->shadow_compiler)
                                              : json_null(),
                                          "cost", store_cost(results->store)));
  record_set_context(json_array_get(records, 0), "study", study);
  return records;
}
