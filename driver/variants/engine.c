#include "variants/engine.h"

#include "abi/abi.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/progress.h"
#include "variants/run_cache.h"

/* A run that timed out on less than this share of a core was starved or asleep, not looping. */
static const double busy_share = 0.25;
enum { SECOND_CHANCE_FACTOR = 3 };
enum { QUOTED_BYTES = 1000 };

static bool adopt_object(unsigned index, void *data, GError **error) {
  Engine *engine = data;
  engine->candidate[index] =
      compile_as_built(engine->store, engine->build->units->pdata[index], error);
  return engine->candidate[index] != NULL;
}

/* A fresh link of the candidate shows any change in the linker, the runtime or a library. */
static bool find_link_salt(Engine *engine, GError **error) {
  g_autofree char *unique = g_uuid_string_random();
  g_autoptr(Linked) linked =
      link_products(engine->store, engine->build, engine->candidate, NULL, unique, error);
  if (linked)
    engine->link_salt = g_strdup(linked->digest);
  return linked != NULL;
}

static char *run_salt_path(const Engine *engine) {
  return store_path(engine->store, "run-salts", engine->input_digest);
}

static bool find_run_salt(Engine *engine, GError **error) {
  engine->input_digest = runner_input_digest(engine->runner);
  g_autofree char *path = run_salt_path(engine);
  return g_file_get_contents(path, &engine->run_salt, NULL, NULL) ||
         engine_forget_runs(engine, error);
}

bool engine_forget_runs(Engine *engine, GError **error) {
  g_autofree char *path = run_salt_path(engine);
  g_free(engine->run_salt);
  engine->run_salt = g_uuid_string_random();
  g_autofree char *folder = g_path_get_dirname(path);
  return make_directory(folder, error) && write_text(path, engine->run_salt, error);
}

static Engine *start(Engine settings, GError **error) {
  g_autoptr(Engine) engine = g_memdup2(&settings, sizeof settings);
  engine->candidate = g_new0(const Object *, engine->build->units->len);
  if (!parallel_for(engine->build->units->len, adopt_object, engine, error) ||
      (!engine->link_salt && !find_link_salt(engine, error)) || !find_run_salt(engine, error))
    return NULL;
  return g_steal_pointer(&engine);
}

Engine *engine_new(Store *store, const Build *build, Runner *runner, double timeout,
                   GError **error) {
  return start((Engine){.store = store, .build = build, .runner = runner, .timeout = timeout},
               error);
}

Engine *engine_derive(const Engine *model, const Build *build, Runner *runner, GError **error) {
  return start((Engine){.store = model->store,
                        .build = build,
                        .runner = runner,
                        .link_salt = g_strdup(model->link_salt),
                        .timeout = model->timeout},
               error);
}

void engine_free(Engine *engine) {
  /* A stored run may have lost writes unnoticed, if a job that failed beside it gave space back. */
  g_autofree char *salt =
      engine->input_digest && store_met_full_disk(engine->store) ? run_salt_path(engine) : NULL;
  if (salt)
    remove_tree(salt, NULL);
  g_free((gpointer)engine->candidate);
  g_free(engine->link_salt);
  g_free(engine->input_digest);
  g_free(engine->run_salt);
  g_free(engine);
}

typedef struct {
  const Engine *engine;
  RunRequest request;
  bool ran;
} Run;

static bool run_program(const char *folder, void *data, GError **error) {
  Run *run = data;
  run->ran = true;
  store_count(run->engine->store, COST_RUNS);
  progress_tick();
  /* A run that cannot be read, say because the disk filled up under it, must not be stored. */
  g_autoptr(Observation) readable = runner_run(run->engine->runner, &run->request, folder, error)
                                        ? observation_open(folder, error)
                                        : NULL;
  return readable != NULL;
}

/* A run that timed out says nothing about a longer limit, so such limits get runs of their own. */
static bool observe(Trial *trial, Run *run, const char *variant, bool keyed_by_timeout,
                    GError **error) {
  g_autofree char *limit = g_strdup_printf("%.0f", keyed_by_timeout ? run->request.timeout : 0);
  char *key[] = {run->engine->run_salt, (char *)variant, limit, NULL};
  g_clear_pointer(&trial->observation, observation_free);
  g_free(trial->folder);
  trial->folder = run_cache_folder(run->engine->store, key, run_program, run, error);
  trial->stored = !run->ran;
  trial->observation = trial->folder ? observation_open(trial->folder, error) : NULL;
  if (trial->observation)
    trial->status = *observation_status(trial->observation);
  return trial->observation != NULL;
}

static bool deserves_more_time(const Trial *trial, const TrialRequest *request, double timeout) {
  if (trial->status.end != RUN_TIMED_OUT)
    return false;
  if (request->patient)
    return trial->stored;
  if (trial->status.flooded)
    return false;
  double seconds = trial->status.seconds;
  return seconds < timeout / 2 || trial->status.cpu_seconds < busy_share * seconds;
}

static json_t *recipe_of(const Engine *engine, const Trial *trial, char *const *environment) {
  json_t *compiles = json_array();
  for (guint i = 0; i < trial->objects->len; i++) {
    const Object *object = trial->objects->pdata[i];
    if (object != engine->candidate[i])
      json_array_append_new(compiles, object_to_json(object));
  }
  return json_pack("{ss so sO so}", "program", trial->linked->digest, "compiles", compiles, "links",
                   trial->linked->commands, "environment", json_texts(environment));
}

/* Runs a trial that has been linked, and gives its recipe the environment. */
static bool run_trial(const Engine *engine, Trial *trial, const TrialRequest *request,
                      GError **error) {
  trial->engine = engine;
  g_autofree char *repeat = g_strdup_printf("%u", request->repeat);
  trial->environment =
      g_environ_setenv(g_strdupv((char **)request->environment), BMOA_ENV_REPEAT, repeat, TRUE);
  trial->recipe = recipe_of(engine, trial, trial->environment);
  g_autofree char *settings = digest_of_texts(trial->environment);
  g_autofree char *unique = request->fresh ? g_uuid_string_random() : NULL;
  g_autofree char *variant = g_strconcat(trial->linked->digest, settings, unique, NULL);

  double timeout = request->timeout > 0 ? request->timeout : engine->timeout;
  Run run = {engine, {trial->linked->replacements, trial->environment, timeout}, false};
  if (!observe(trial, &run, variant, false, error))
    return false;
  run.request.timeout *= request->patient ? 1 : SECOND_CHANCE_FACTOR;
  return !deserves_more_time(trial, request, timeout) || observe(trial, &run, variant, true, error);
}

Trial *engine_try(const Engine *engine, const TrialRequest *request, GError **error) {
  g_autoptr(Trial) trial = g_atomic_rc_box_new0(Trial);
  trial->objects = g_ptr_array_new();
  for (guint i = 0; i < engine->build->units->len; i++)
    g_ptr_array_add(trial->objects, (gpointer)request->objects[i]);
  trial->linked = link_products(engine->store, engine->build, request->objects, request->link,
                                engine->link_salt, error);
  return trial->linked && run_trial(engine, trial, request, error) ? g_steal_pointer(&trial) : NULL;
}

Trial *trial_repeat(const Trial *first, const TrialRequest *request, GError **error) {
  const Engine *engine = first->engine;
  g_autoptr(Trial) trial = g_atomic_rc_box_new0(Trial);
  trial->objects = g_ptr_array_ref(first->objects);
  trial->linked = linked_copy(first->linked);
  return run_trial(engine, trial, request, error) ? g_steal_pointer(&trial) : NULL;
}

Trial *engine_try_other(const Engine *engine, const Build *build, const TrialRequest *request,
                        GError **error) {
  g_autofree const Object **none = g_new0(const Object *, build->units->len);
  Engine other = *engine;
  other.build = build;
  other.candidate = none;
  Trial *trial = engine_try(&other, request, error);
  if (trial)
    trial->engine = engine;
  return trial;
}

static void trial_clear(gpointer data) {
  Trial *trial = data;
  g_free(trial->folder);
  g_clear_pointer(&trial->linked, linked_free);
  g_ptr_array_unref(trial->objects);
  json_decref(trial->recipe);
  g_strfreev(trial->environment);
  g_clear_pointer(&trial->observation, observation_free);
}

Trial *trial_ref(Trial *trial) {
  return g_atomic_rc_box_acquire(trial);
}

void trial_unref(Trial *trial) {
  g_atomic_rc_box_release_full(trial, trial_clear);
}

char *trial_last_words(const Trial *trial) {
  g_autofree char *path = g_build_filename(trial->folder, "stderr", NULL);
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  gsize size = file ? g_mapped_file_get_length(file) : 0;
  if (size == 0)
    return g_strdup("");
  gsize quoted = MIN(size, QUOTED_BYTES);
  g_autofree char *text =
      g_utf8_make_valid(g_mapped_file_get_contents(file) + size - quoted, (gssize)quoted);
  return g_strconcat("\n", g_strchomp(text), NULL);
}
