#include "matrix/bench.h"

#include "harness/input.h"
#include "matrix/study.h"
#include "records/record.h"
#include "support/files.h"
#include "support/install.h"
#include "support/process.h"
#include "variants/flags.h"

#include <sys/utsname.h>

#define PROGRAM "kernel"

Blueprint blueprint_of_instance(const Design *design, const json_t *kernel, unsigned instance) {
  size_t configurations = json_array_size(design->configurations);
  return (Blueprint){.compiler = design->compilers->pdata[instance / configurations],
                     .source = json_get_text(kernel, "source"),
                     .configuration =
                         json_array_get(design->configurations, instance % configurations),
                     .kernel = kernel};
}

static void add_entry_flags(const Bench *bench, const Blueprint *blueprint, GStrvBuilder *flags) {
  const json_t *strict = json_array_get(bench->design->configurations, 0);
  design_add_flags(bench->design->target, blueprint->compiler, flags);
  design_add_flags(blueprint->configuration ? blueprint->configuration : strict,
                   blueprint->compiler, flags);
  design_add_flags(blueprint->kernel, blueprint->compiler, flags);
}

static void add_unit(const Bench *bench, const Blueprint *blueprint, Build *build,
                     Product *program) {
  g_autofree char *kernels = install_path(STUDY_FOLDER);
  g_autofree char *headers = install_path("include");
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  add_entry_flags(bench, blueprint, flags);
  g_strv_builder_add_many(
      flags, bench->design->value_size == sizeof(float) ? "-DREAL=float" : "-DREAL=double", "-I",
      kernels, "-I", headers, NULL);
  Unit *unit =
      build_add_unit(build, blueprint->compiler, bench->root, blueprint->source, LANGUAGE_C);
  unit->flags = g_strv_builder_end(flags);
  g_array_append_vals(program->arguments, &(Argument){.unit = unit}, 1);
}

typedef struct {
  const Bench *bench;
  const Blueprint *blueprint;
} Order;

/* The link gets the configuration's flags too, as it would in one command: -ffast-math acts there.
 */
static void *make_build(void *data, GError **error G_GNUC_UNUSED) {
  const Bench *bench = ((const Order *)data)->bench;
  const Blueprint *blueprint = ((const Order *)data)->blueprint;
  Build *build = build_new(bench->root);
  g_autofree char *path = g_build_filename(bench->root, PROGRAM, NULL);
  Product *program = product_new(PRODUCT_EXECUTABLE, path, bench->root);
  program->linker = blueprint->compiler;
  g_ptr_array_add(build->products, program);

  g_autofree char *harness = install_path(
      blueprint->is_generator ? STUDY_FOLDER "/harness/generate.c" : STUDY_FOLDER "/harness/run.c");
  add_unit(bench, &(Blueprint){.compiler = blueprint->compiler, .source = harness}, build, program);
  add_unit(bench, blueprint, build, program);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  add_entry_flags(bench, blueprint, builder);
  g_strv_builder_add(builder, "-lm");
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  for (char **flag = flags; *flag; flag++)
    g_array_append_vals(program->arguments, &(Argument){.text = g_strdup(*flag)}, 1);
  return build;
}

const Build *bench_build(const Bench *bench, const Blueprint *blueprint) {
  g_autofree char *key = g_strdup_printf(
      "build %p %p %p %d %s", (void *)blueprint->compiler, (void *)blueprint->configuration,
      (void *)blueprint->kernel, blueprint->is_generator, blueprint->source);
  return store_remember(bench->results->store, key, make_build, &(Order){bench, blueprint},
                        (GDestroyNotify)build_free, NULL);
}

bool bench_compile(const Bench *bench, const Build *build, const Object *objects[UNIT_COUNT],
                   GError **error) {
  for (guint i = 0; i < UNIT_COUNT; i++) {
    objects[i] = compile_as_built(bench->results->store, build->units->pdata[i], error);
    if (!objects[i])
      return false;
  }
  return true;
}

static bool check_ending(const Bench *bench, const Trial *trial, GError **error) {
  int code = trial->status.code;
  if (trial->status.end == RUN_EXITED && code == 0)
    return true;
  if (trial->status.end == RUN_TIMED_OUT)
    return fail(
        error, "it did not end within %g s; if it does not hang, allow more with --timeout SECONDS",
        bench->engine->timeout);
  g_autofree char *words = trial_last_words(trial);
  int signal = run_status_signal(&trial->status);
  if (signal == SIGILL)
    return fail(error, "it met an illegal instruction; can this machine run the target %s?",
                json_get_text(bench->design->target, "name"));
  if (signal)
    return fail(error, "it crashed: %s (signal %d)%s", g_strsignal(signal), signal, words);
  return fail(error, "it ended with exit status %d%s", code, words);
}

Trial *bench_try(const Bench *bench, const Blueprint *blueprint, TrialRequest request,
                 GError **error) {
  const Build *build = bench_build(bench, blueprint);
  const Object *objects[UNIT_COUNT] = {NULL};
  if (!bench_compile(bench, build, objects, error))
    return NULL;
  request.objects = objects;
  request.patient = true;
  g_autoptr(Trial) trial = engine_try_other(bench->engine, build, &request, error);
  return trial && check_ending(bench, trial, error) ? g_steal_pointer(&trial) : NULL;
}

static char *command_for(const json_t *target, GError **error) {
  struct utsname host = {0};
  uname(&host);
  const char *processor = json_get_text(target, "processor");
  const json_t *emulator = json_object_get(target, "emulator");
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (size_t i = 0; strcmp(host.machine, processor) != 0 && i < json_array_size(emulator); i++)
    g_strv_builder_add(builder, json_string_value(json_array_get(emulator, i)));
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

static Runner *runner_for(const Bench *bench, const char *command, GError **error) {
  g_autofree char *scratch = store_path(bench->results->store, "scratch", NULL);
  return runner_new(&(RunSetup){.command = command, .root = bench->root, .scratch = scratch},
                    error);
}

Runner *bench_runner_with(const Bench *bench, const char *setting, char **command, GError **error) {
  int name = (int)strcspn(setting, "=");
  g_autofree char *value = g_shell_quote(setting + name + 1);
  *command = g_strdup_printf("%.*s=%s %s", name, setting, value, bench->command);
  return runner_for(bench, *command, error);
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

Bench *bench_new(const Design *design, Results *results, double timeout, GError **error) {
  g_autoptr(Bench) bench = g_new(Bench, 1);
  *bench = (Bench){.design = design,
                   .results = results,
                   .root = store_path(results->store, "inputs", NULL),
                   .command = command_for(design->target, error),
                   .shadow_compiler = find_shadow_compiler(design)};
  if (!bench->command || !make_directory(bench->root, error))
    return NULL;
  bench->runner = runner_for(bench, bench->command, error);
  if (!bench->runner)
    return NULL;
  Blueprint first = blueprint_of_instance(design, json_array_get(design->kernels, 0), 0);
  bench->engine =
      engine_new(results->store, bench_build(bench, &first), bench->runner, timeout, error);
  return bench->engine ? g_steal_pointer(&bench) : NULL;
}

void bench_free(Bench *bench) {
  g_clear_pointer(&bench->engine, engine_free);
  g_clear_pointer(&bench->runner, runner_free);
  g_free(bench->command);
  g_free(bench->root);
  g_free(bench);
}

char *case_output(const Case *which) {
  return g_strconcat(json_get_text(which->kernel, "name"), "/", which->sample->name, NULL);
}

void case_append_to_setting(const Case *which, unsigned choice, GString *setting) {
  g_autofree char *output = case_output(which);
  g_autofree char *file = g_path_get_basename(json_get_text(which->sample->evidence, "file"));
  g_string_append_printf(setting, "%s%s %u %s %s", setting->len ? " " : INPUT_ENV_CASES "=", output,
                         choice, file, json_get_text(which->sample->evidence, "hash"));
}

char *case_setting(const Case *which) {
  GString *setting = g_string_new(NULL);
  case_append_to_setting(which, 0, setting);
  return g_string_free(setting, FALSE);
}

void case_set_keys(const Case *which, json_t *record) {
  record_set_context(record, "kernel", json_string(json_get_text(which->kernel, "name")));
  record_set_context(record, "case", json_string(which->sample->name));
  record_set_context(record, "input", json_string(json_get_text(which->sample->input, "name")));
  record_set_context(record, "seed", json_incref(which->sample->seed));
  record_set_evidence(record, "input", json_incref(which->sample->evidence));
}
