#include "explain/analysis.h"

#include "explain/catalog.h"
#include "support/files.h"

Analysis *analysis_new(Engine *engine, Results *results, const ExplainOptions *options,
                       unsigned repeats, GPtrArray *varying) {
  Analysis analysis = {
      .engine = engine,
      .options = options,
      .ledger = ledger_new(results),
      .comparator = comparator_new(options->tolerance, options->only, options->ignore),
      .repeats = repeats,
      .varying = varying,
      .deadline = options->deadline,
      .catalog = catalog_new(),
  };
  return g_memdup2(&analysis, sizeof analysis);
}

void analysis_free(Analysis *analysis) {
  for (unsigned i = 0; i < analysis->subject_count; i++) {
    g_free(analysis->subjects[i].path);
    g_hash_table_unref(analysis->subjects[i].functions);
  }
  g_free(analysis->subjects);
  ledger_free(analysis->ledger);
  comparator_free(analysis->comparator);
  catalog_free(analysis->catalog);
  g_clear_pointer(&analysis->baseline_units, g_ptr_array_unref);
  g_clear_pointer(&analysis->references, references_free);
  g_clear_pointer(&analysis->baseline_link.linkers, g_hash_table_unref);
  g_strfreev((char **)analysis->baseline_link.flags);
  g_clear_pointer(&analysis->trials[SIDE_CANDIDATE], trial_unref);
  g_clear_pointer(&analysis->trials[SIDE_BASELINE], trial_unref);
  g_clear_pointer(&analysis->target, trial_unref);
  g_clear_pointer(&analysis->file_plan, g_array_unref);
  g_clear_pointer(&analysis->screen_plan, g_array_unref);
  g_clear_pointer(&analysis->culprit_plan, g_array_unref);
  g_clear_pointer(&analysis->line_plan, g_array_unref);
  g_clear_pointer(&analysis->plan, g_array_unref);
  g_free(analysis->policy);
  g_free(analysis);
}

bool analysis_is_across(const Analysis *analysis) {
  return analysis->options->baseline != NULL;
}

bool analysis_can_toggle(const Analysis *analysis) {
  return analysis->loads_plugin[SIDE_CANDIDATE] && analysis->loads_plugin[SIDE_BASELINE];
}

const char *analysis_baseline_name(const Analysis *analysis) {
  return analysis_is_across(analysis) ? "across-compiler" : "strict-fp";
}

bool analysis_out_of_time(Analysis *analysis) {
  if (analysis->deadline && g_get_monotonic_time() > analysis->deadline)
    analysis->unfinished = true;
  return analysis->unfinished;
}

double analysis_work_seconds(const Analysis *analysis, const Trial *trial) {
  return analysis->options->launched ? trial->status.seconds : trial->status.cpu_seconds;
}

/* The root folder holds everything, so being in it says nothing. */
static bool is_near(const char *path, const char *folder) {
  return strcmp(folder, "/") != 0 && path_is_within(path, folder);
}

const char *analysis_short_path(const Analysis *analysis, const char *path) {
  const char *root = analysis->engine->build->root;
  return is_near(path, root) ? path + strlen(root) + 1 : path;
}

bool function_is_from_library(const Analysis *analysis, const Function *function) {
  g_autofree char *beside = g_path_get_dirname(function->subject->path);
  g_autofree char *above = g_path_get_dirname(beside);
  return !is_near(function->file, analysis->engine->build->root) &&
         !is_near(function->file, beside) && !is_near(function->file, above);
}
