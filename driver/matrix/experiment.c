#include "matrix/experiment.h"

#include "harness/input.h"
#include "records/record.h"
#include "support/files.h"
#include "support/install.h"
#include "support/process.h"
#include "variants/flags.h"

#include <sys/utsname.h>

#define PROGRAM "kernel"

ProgramSpec spec_of_instance(const Design *design, const Kernel *kernel, unsigned instance) {
  size_t configurations = design->configurations->len;
  return (ProgramSpec){.compiler = design->compilers->pdata[instance / configurations],
                       .source = kernel->source,
                       .configuration = design->configurations->pdata[instance % configurations],
                       .kernel = kernel};
}

static void add_entry_flags(const Experiment *experiment, const ProgramSpec *spec,
                            GStrvBuilder *flags) {
  const Configuration *strict = experiment->design->configurations->pdata[0];
  design_add_flags(&experiment->design->target->flags, spec->compiler, flags);
  design_add_flags(&(spec->configuration ? spec->configuration : strict)->flags, spec->compiler,
                   flags);
  if (spec->kernel)
    design_add_flags(&spec->kernel->flags, spec->compiler, flags);
}

static void add_unit(const Experiment *experiment, const ProgramSpec *spec, Build *build,
                     Product *program) {
  g_autofree char *kernels = install_path(STUDY_FOLDER);
  g_autofree char *headers = install_path("include");
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  add_entry_flags(experiment, spec, flags);
  g_strv_builder_add_many(
      flags, experiment->design->value_size == sizeof(float) ? "-DREAL=float" : "-DREAL=double",
      "-I", kernels, "-I", headers, NULL);
  Unit *unit = build_add_unit(build, spec->compiler, experiment->root, spec->source, LANGUAGE_C);
  unit->flags = g_strv_builder_end(flags);
  g_array_append_vals(program->arguments, &(Argument){.unit = unit}, 1);
}

typedef struct {
  const Experiment *experiment;
  const ProgramSpec *spec;
} BuildRequest;

/* The link gets the configuration's flags too, as it would in one command: -ffast-math acts there.
 */
static void *make_build(void *data, GError **error G_GNUC_UNUSED) {
  const Experiment *experiment = ((const BuildRequest *)data)->experiment;
  const ProgramSpec *spec = ((const BuildRequest *)data)->spec;
  Build *build = build_new(experiment->root);
  g_autofree char *path = g_build_filename(experiment->root, PROGRAM, NULL);
  Product *program = product_new(PRODUCT_EXECUTABLE, path, experiment->root);
  program->linker = spec->compiler;
  g_ptr_array_add(build->products, program);

  g_autofree char *harness = install_path(spec->is_generator ? STUDY_FOLDER "/harness/generate.c"
                                                             : STUDY_FOLDER "/harness/run.c");
  add_unit(experiment, &(ProgramSpec){.compiler = spec->compiler, .source = harness}, build,
           program);
  add_unit(experiment, spec, build, program);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  add_entry_flags(experiment, spec, builder);
  g_strv_builder_add(builder, "-lm");
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  for (char **flag = flags; *flag; flag++)
    g_array_append_vals(program->arguments, &(Argument){.text = g_strdup(*flag)}, 1);
  return build;
}

const Build *experiment_build(const Experiment *experiment, const ProgramSpec *spec) {
  g_autofree char *key =
      g_strdup_printf("build %p %p %p %d %s", (void *)spec->compiler, (void *)spec->configuration,
                      (void *)spec->kernel, spec->is_generator, spec->source);
  return store_remember(experiment->results->store, key, make_build,
                        &(BuildRequest){experiment, spec}, (GDestroyNotify)build_free, NULL);
}

bool experiment_compile(const Experiment *experiment, const Build *build,
                        const Object *objects[UNIT_COUNT], GError **error) {
  for (guint i = 0; i < UNIT_COUNT; i++) {
    objects[i] = compile_as_built(experiment->results->store, build->units->pdata[i], error);
    if (!objects[i])
      return false;
  }
  return true;
}

static bool check_ending(const Experiment *experiment, const Trial *trial, GError **error) {
  int code = trial->status.code;
  if (trial->status.end == RUN_EXITED && code == 0)
    return true;
  if (trial->status.end == RUN_TIMED_OUT)
    return fail(
        error, "it did not end within %g s; if it does not hang, allow more with --timeout SECONDS",
        experiment->engine->timeout);
  g_autofree char *words = trial_last_words(trial);
  int signal = run_status_signal(&trial->status);
  if (signal == SIGILL)
    return fail(error, "it met an illegal instruction; can this machine run the target %s?",
                experiment->design->target->entry.name);
  if (signal)
    return fail(error, "it crashed: %s (signal %d)%s", g_strsignal(signal), signal, words);
  return fail(error, "it ended with exit status %d%s", code, words);
}

Trial *experiment_try(const Experiment *experiment, const ProgramSpec *spec, TrialRequest request,
                      GError **error) {
  const Build *build = experiment_build(experiment, spec);
  const Object *objects[UNIT_COUNT] = {NULL};
  if (!experiment_compile(experiment, build, objects, error))
    return NULL;
  request.objects = objects;
  request.patient = true;
  g_autoptr(Trial) trial = engine_try_other(experiment->engine, build, &request, error);
  return trial && check_ending(experiment, trial, error) ? g_steal_pointer(&trial) : NULL;
}

static char *command_for(const Target *target, GError **error) {
  struct utsname host = {0};
  uname(&host);
  const char *processor = target->processor;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (strcmp(host.machine, processor) != 0)
    g_strv_builder_addv(builder, (const char **)target->emulator);
  g_strv_builder_add(builder, "./" PROGRAM);
  g_auto(GStrv) words = g_strv_builder_end(builder);
  g_autofree char *found = words[1] ? g_find_program_in_path(words[0]) : NULL;
  if (strcmp(host.machine, processor) != 0 && !found) {
    fail(error, "programs for %s need %s on this machine", processor,
         words[1] ? words[0] : "an emulator");
    return NULL;
  }
  return shell_join(words);
}

static Runner *runner_for(const Experiment *experiment, const char *command, GError **error) {
  g_autofree char *scratch = store_path(experiment->results->store, "scratch", NULL);
  return runner_new(&(RunSetup){.command = command, .root = experiment->root, .scratch = scratch},
                    error);
}

Runner *experiment_runner_with(const Experiment *experiment, const char *setting, char **command,
                               GError **error) {
  int name = (int)strcspn(setting, "=");
  g_autofree char *value = g_shell_quote(setting + name + 1);
  *command = g_strdup_printf("%.*s=%s %s", name, setting, value, experiment->command);
  return runner_for(experiment, *command, error);
}

/* A reference is the kernel in real arithmetic, so one compiler's serves all. */
static const Compiler *find_shadow_compiler(const Design *design) {
  const Compiler *own = compiler_find(BMOA_CLANG, NULL, NULL);
  if (own && compiler_takes_plugin(own, NULL))
    return own;
  for (guint i = 0; i < design->compilers->len; i++)
    if (compiler_takes_plugin(design->compilers->pdata[i], NULL))
      return design->compilers->pdata[i];
  return NULL;
}

Experiment *experiment_new(const Design *design, Results *results, double timeout, GError **error) {
  g_autoptr(Experiment) experiment = g_new(Experiment, 1);
  *experiment = (Experiment){.design = design,
                             .results = results,
                             .root = store_path(results->store, "inputs", NULL),
                             .command = command_for(design->target, error),
                             .shadow_compiler = find_shadow_compiler(design)};
  if (!experiment->command || !make_directory(experiment->root, error))
    return NULL;
  experiment->runner = runner_for(experiment, experiment->command, error);
  if (!experiment->runner)
    return NULL;
  ProgramSpec first = spec_of_instance(design, design->kernels->pdata[0], 0);
  experiment->engine = engine_new(results->store, experiment_build(experiment, &first),
                                  experiment->runner, timeout, error);
  return experiment->engine ? g_steal_pointer(&experiment) : NULL;
}

void experiment_free(Experiment *experiment) {
  g_clear_pointer(&experiment->engine, engine_free);
  g_clear_pointer(&experiment->runner, runner_free);
  g_free(experiment->command);
  g_free(experiment->root);
  g_free(experiment);
}

char *case_output(const Case *which) {
  return g_strconcat(which->kernel->entry.name, "/", which->sample->name, NULL);
}

void case_append_to_setting(const Case *which, unsigned choice, GString *setting) {
  g_autofree char *output = case_output(which);
  g_autofree char *file = g_path_get_basename(which->sample->file);
  g_string_append_printf(setting, "%s%s %u %s %s", setting->len ? " " : INPUT_ENV_CASES "=", output,
                         choice, file, which->sample->hash);
}

char *case_setting(const Case *which) {
  GString *setting = g_string_new(NULL);
  case_append_to_setting(which, 0, setting);
  return g_string_free(setting, FALSE);
}

void case_set_keys(const Case *which, json_t *record) {
  record_set_context(record, "kernel", json_string(which->kernel->entry.name));
  record_set_context(record, "case", json_string(which->sample->name));
  record_set_context(record, "input", json_string(which->sample->input->entry.name));
  record_set_context(record, "seed",
                     which->sample->input->generator ? json_integer(which->sample->seed)
                                                     : json_null());
  record_set_evidence(record, "input",
                      json_pack("{ss ss sI}", "file", which->sample->file, "hash",
                                which->sample->hash, "count", (json_int_t)which->sample->count));
}
