#include "cli/explain_sides.h"

#include "capture/other_compiler.h"
#include "cli/baseline_build.h"
#include "reference/modules.h"
#include "support/files.h"
#include "support/process.h"
#include "support/progress.h"
#include "variants/flags.h"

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

static bool set_up_baseline(const Work *work, SideSetups *setups, gint64 build_end,
                            GError **error) {
  const ExplainOptions *options = &work->request->analysis;
  SideSetup *side = &setups->baseline;
  const SideSetup *candidate = &setups->candidate;
  const char *run = options->baseline_run ? options->baseline_run : candidate->run;
  side->run = run_command_of(run, side->build ? side->build : candidate->build, error);
  if (!side->run || (side->build && !options->baseline_run &&
                     !baseline_build_stand_in(side->build, candidate->workload->build, error)))
    return false;
  if ((side->build || options->baseline_run) &&
      !find_workload(work, side, side->build ? side->build : candidate->build, error))
    return false;
  const Workload *workload = side->workload ? side->workload : candidate->workload;
  return (!side->build || baseline_build_recover(workload->build, work->store, build_end, error)) &&
         (!options->baseline || change_compiler(work, side, workload->build, error)) &&
         start_engine(work, side, workload, candidate, error);
}

static bool set_up_candidate(const Work *work, SideSetup *side, GError **error) {
  g_autofree char *state = store_path(work->store, "capture", NULL);
  progress_step("building the candidate");
  side->build = work->request->analysis.baseline_build
                    ? build_capture_one_of_two(work->request->build, state, error)
                    : build_capture(work->request->build, state, error);
  side->run = side->build ? run_command_of(work->request->run, side->build, error) : NULL;
  return side->run && find_workload(work, side, side->build, error) &&
         start_engine(work, side, side->workload, NULL, error);
}

static bool blame_baseline(GError **error) {
  g_prefix_error(error, "the baseline: ");
  return false;
}

/* The candidate is built last, so that a tree which both use is left as the user's build left it.
 */
/* Such a compiler is switched by flags, which its user would not expect. */
static void note_missing_plugins(const SideSetups *setups) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  const Engine *engines[] = {setups->candidate.engine, setups->baseline.engine};
  for (size_t side = 0; side < G_N_ELEMENTS(engines) && engines[side]; side++)
    for (guint i = 0; i < engines[side]->build->units->len; i++) {
      const Compiler *compiler = ((const Unit *)engines[side]->build->units->pdata[i])->compiler;
      g_autoptr(GError) reason = NULL;
      if (compiler_could_have_plugin(compiler) && g_hash_table_add(seen, (void *)compiler) &&
          !compiler_takes_plugin(compiler, &reason))
        progress_note("switching by flags, which shows no passes: %s", reason->message);
    }
}

bool side_setups_init(SideSetups *setups, const ExplainRequest *request, Store *store,
                      const char *input, GError **error) {
  const Work work = {request, store, input};
  const char *command = request->analysis.baseline_build;
  gint64 build_end = 0;
  if (command) {
    progress_step("building the baseline");
    setups->baseline.build = baseline_build_capture(command, store, &build_end, error);
    if (!setups->baseline.build)
      return blame_baseline(error);
  }
  if (!set_up_candidate(&work, &setups->candidate, error))
    return false;
  if (has_other_side(&request->analysis)) {
    progress_step("setting up the baseline");
    if (!set_up_baseline(&work, setups, build_end, error))
      return blame_baseline(error);
  }
  note_missing_plugins(setups);
  return true;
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
