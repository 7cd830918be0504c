#include "cli/explain_sides.h"

#include "capture/other_compiler.h"
#include "reference/modules.h"
#include "support/files.h"
#include "support/process.h"
#include "support/progress.h"

typedef struct {
  const ExplainRequest *request;
  Store *store;
  const char *input;
} Work;

static bool has_other_side(const ExplainOptions *options) {
  return options->baseline || options->baseline_run || options->baseline_build;
}

static char *run_command_of(const char *given, const Build *build, GError **error) {
  if (build->units->len == 0 || build->products->len == 0) {
    fail(error, "the build command must compile source files and link a program");
    return NULL;
  }
  if (given)
    return g_strdup(given);
  const Product *program = build_only_program(build);
  g_autoptr(GList) refusals = g_hash_table_get_values(build->refusals);
  if (refusals) {
    g_propagate_error(error, g_error_copy(refusals->data));
    return NULL;
  }
  if (!program) {
    fail(error, "the build does not link exactly one program, so say with --run what to run");
    return NULL;
  }
  g_autofree char *relative = path_relative_to(program->path, build->root);
  g_autofree char *path = g_strconcat(g_path_is_absolute(relative) ? "" : "./", relative, NULL);
  return shell_join((char *[]){path, NULL});
}

static RunSetup run_setup_of(const Work *work, const char *command, const Build *build,
                             const char *scratch) {
  return (RunSetup){.command = command,
                    .root = build->root,
                    .scratch = scratch,
                    .input = work->input,
                    .launcher = work->request->launcher};
}

static bool find_workload(const Work *work, SideSetup *side, Build *build, GError **error) {
  const ExplainOptions *options = &work->request->analysis;
  g_autofree char *scratch = store_path(work->store, "scratch", NULL);
  WorkloadRequest wanted = {run_setup_of(work, side->run, build, scratch), options->timeout,
                            !has_other_side(options)};
  side->workload = workload_find(work->store, build, &wanted, error);
  return side->workload != NULL;
}

/* Sides with one command share a runner, and so the runs of programs that are equal. */
static bool start_engine(const Work *work, SideSetup *side, const Workload *workload,
                         const SideSetup *other, GError **error) {
  const Build *build = side->changed ? side->changed : workload->build;
  bool runs_alike = other && g_str_equal(workload->command, other->workload->command);
  g_autofree char *scratch = store_path(work->store, "scratch", NULL);
  RunSetup setup = run_setup_of(work, workload->command, build, scratch);
  side->runner = runs_alike ? NULL : runner_new(&setup, error);
  Runner *runner = runs_alike ? other->runner : side->runner;
  side->engine =
      runner ? engine_new(work->store, build, runner, work->request->analysis.timeout, error)
             : NULL;
  return side->engine != NULL;
}

static bool change_compiler(const Work *work, SideSetup *side, const Build *build, GError **error) {
  side->changed = build_with(build, work->request->analysis.baseline, error);
  if (!side->changed)
    return false;
  g_autoptr(GPtrArray) fortran = g_ptr_array_new();
  for (guint i = 0; i < build->units->len; i++) {
    Unit *unit = side->changed->units->pdata[i];
    const Unit *own = build->units->pdata[i];
    if (unit->language == LANGUAGE_FORTRAN && unit->compiler != own->compiler)
      g_ptr_array_add(fortran, unit);
  }
  bool provided = modules_provide(work->store, fortran, error);
  build_forget_objects(side->changed);
  return provided;
}

static bool set_up_baseline(const Work *work, SideSetups *setups, GError **error) {
  const ExplainOptions *options = &work->request->analysis;
  SideSetup *side = &setups->baseline;
  const SideSetup *candidate = &setups->candidate;
  side->run = g_strdup(options->baseline_run ? options->baseline_run : candidate->run);
  if (options->baseline_run && !find_workload(work, side, candidate->build, error))
    return false;
  const Workload *workload = side->workload ? side->workload : candidate->workload;
  return (!options->baseline || change_compiler(work, side, workload->build, error)) &&
         start_engine(work, side, workload, candidate, error);
}

bool side_setups_init(SideSetups *setups, const ExplainRequest *request, Store *store,
                      const char *input, GError **error) {
  const Work work = {request, store, input};
  SideSetup *side = &setups->candidate;
  g_autofree char *state = store_path(store, "capture", NULL);
  progress_step("building the candidate");
  side->build = build_capture(request->build, state, error);
  side->run = side->build ? run_command_of(request->run, side->build, error) : NULL;
  if (!side->run || !find_workload(&work, side, side->build, error) ||
      !start_engine(&work, side, side->workload, NULL, error))
    return false;
  if (!has_other_side(&request->analysis))
    return true;
  progress_step("building the baseline");
  if (set_up_baseline(&work, setups, error))
    return true;
  g_prefix_error(error, "the baseline: ");
  return false;
}

static void side_setup_clear(SideSetup *side) {
  g_clear_pointer(&side->engine, engine_free);
  g_clear_pointer(&side->runner, runner_free);
  g_clear_pointer(&side->changed, build_free);
  g_clear_pointer(&side->workload, workload_free);
  g_free(side->run);
  g_clear_pointer(&side->build, build_free);
}

void side_setups_clear(SideSetups *setups) {
  side_setup_clear(&setups->baseline);
  side_setup_clear(&setups->candidate);
}
