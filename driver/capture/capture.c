/* build_capture: runs the user's build under watch, and resumes what an earlier call left. */
#include "capture/binary.h"
#include "capture/choose.h"
#include "capture/generators.h"
#include "capture/paths.h"
#include "capture/record.h"
#include "capture/tools.h"
#include "capture/watch.h"
#include "capture/words.h"
#include "support/files.h"
#include "support/process.h"

#include <stdio.h>

typedef struct {
  Recording recording;
  char *unfinished; /* a folder with a file for each running compiler, which lists its outputs */
  guint calls;
  const char *log;
} Capture;

typedef struct {
  Call *call;
  char *marker;
  guint steps_before; /* the length of the history when it started */
} RunningCall;

/* With one date, __DATE__ and __TIME__ agree between variants and between calls of BMOA. */
static bool fix_date(const char *state_directory, GError **error) {
  if (g_getenv("SOURCE_DATE_EPOCH"))
    return true;
  g_autofree char *path = g_build_filename(state_directory, "date", NULL);
  g_autofree char *date = NULL;
  if (!g_file_get_contents(path, &date, NULL, NULL) ||
      !g_ascii_string_to_unsigned(date, 10, 0, G_MAXUINT32, NULL, NULL)) {
    g_free(date);
    date = g_strdup_printf("%" G_GINT64_FORMAT, g_get_real_time() / G_USEC_PER_SEC);
    if (!write_text(path, date, error))
      return false;
  }
  g_setenv("SOURCE_DATE_EPOCH", date, TRUE);
  return true;
}

/* A script is a wrapper even under a compiler's name, and only watching shows what it adds. */
static bool is_compiler_call(char *const *argv) {
  while (tool_is_launcher(argv[0]) && argv[1])
    argv++;
  g_autofree char *path = compiler_locate(argv[0], NULL);
  g_autofree char *program = path ? path_resolve(path, NULL) : NULL;
  return program ? tool_is_compiler(program) && binary_kind(program) == BINARY_PROGRAM
                 : tool_is_compiler(argv[0]);
}

/* Make does not rebuild when only its variables change, and would leave us the old flags. */
static char *settings_of(char *const *argv) {
  static const char *const variables[] = {
      "CC",       "CXX",    "FC",      "CPPFLAGS", "CFLAGS",
      "CXXFLAGS", "FFLAGS", "FCFLAGS", "LDFLAGS",  "CCC_OVERRIDE_OPTIONS"};
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
    const char *value = g_environ_getenv((char **)words_user_environment(), variables[i]);
    g_autofree char *setting = g_strconcat(variables[i], "=", value, NULL);
    if (value)
      g_strv_builder_add(builder, setting);
  }
  for (; *argv; argv++)
    if (strchr(*argv, '=') && **argv != '-' &&
        !g_regex_match_simple("^(V|VERBOSE)=", *argv, G_REGEX_RAW, 0))
      g_strv_builder_add(builder, *argv);
  g_auto(GStrv) settings = g_strv_builder_end(builder);
  return shell_join(settings);
}

static GStrv outputs_of(const Call *call) {
  g_autoptr(GStrvBuilder) outputs = g_strv_builder_new();
  FOR_EACH_WORD (word, call) {
    bool is_first = word == (const Word *)call->words->data;
    if (call->kind == CALL_COMPILE ? word_is_source(word) : is_first) {
      g_autofree char *output = call_output(call, call->kind == CALL_COMPILE ? word : NULL);
      g_strv_builder_add(outputs, output);
    }
  }
  return g_strv_builder_end(outputs);
}

static bool is_probe(char *const *argv, const char *directory) {
  for (argv++; *argv; argv++) {
    if (**argv == '-' || (!g_str_has_prefix(*argv, "conftest") && !g_str_equal(argv[-1], "-o")))
      continue;
    g_autofree char *path = path_locate(*argv, directory);
    if (path_is_probe(path))
      return true;
  }
  g_autofree char *folder = g_strconcat(directory, "/", NULL);
  return path_is_probe(folder);
}

static bool on_start(char *const *argv, const char *directory, char *const *environment,
                     void **result, void *data, GError **error) {
  Capture *capture = data;
  /* The compiler itself will complain of a call that we cannot read. If it does not, the link that
   * uses its output finds a file of unknown origin. */
  g_autoptr(Call) call =
      is_probe(argv, directory) ? NULL : call_parse(argv, directory, environment, NULL);
  if (!call || call->kind == CALL_NO_CODE)
    return true;
  g_autofree char *marker = g_strdup_printf("%s/%u", capture->unfinished, capture->calls++);
  g_auto(GStrv) outputs = outputs_of(call);
  g_autofree char *list = shell_join(outputs);
  if (!write_text(marker, list, error))
    return false;
  RunningCall running = {g_steal_pointer(&call), g_steal_pointer(&marker),
                         history_steps(capture->recording.history)->len};
  *result = g_memdup2(&running, sizeof running);
  return true;
}

/* A wrapper that is a program with a compiler's name ends after the compiler that it called. */
static bool was_wrapper(const Capture *capture, const RunningCall *running) {
  g_auto(GStrv) outputs = outputs_of(running->call);
  const GPtrArray *steps = history_steps(capture->recording.history);
  for (guint i = running->steps_before; i < steps->len; i++) {
    const Step *step = steps->pdata[i];
    if (*step->compiler && !g_str_equal(step->compiler, running->call->compiler->path) &&
        g_strv_contains((const char *const *)outputs, step->output))
      return true;
  }
  return false;
}

static bool on_end(void *ended, int status, void *data, GError **error) {
  Capture *capture = data;
  g_autofree RunningCall *running = ended;
  g_autoptr(Call) call = running->call;
  g_autofree char *marker = running->marker;
  if (status == WATCH_SUCCEEDED && !was_wrapper(capture, running) &&
      !record_call(&capture->recording, call, error))
    return false;
  return status == WATCH_KILLED || remove_tree(marker, error);
}

static bool on_program(const StartedProgram *program, char **input_copy, void *data,
                       GError **error) {
  Capture *capture = data;
  return generator_record(&capture->recording, program, capture->log, input_copy, error);
}

/* What a compiler wrote without getting to report it would look up to date to the build. */
static bool remove_unfinished_outputs(const Capture *capture, GError **error) {
  g_autoptr(GDir) markers = g_dir_open(capture->unfinished, 0, NULL);
  for (const char *name; markers && (name = g_dir_read_name(markers));) {
    g_autofree char *marker = g_build_filename(capture->unfinished, name, NULL);
    g_autofree char *list = NULL;
    g_auto(GStrv) outputs = NULL;
    if (!g_file_get_contents(marker, &list, NULL, NULL) ||
        !g_shell_parse_argv(list, NULL, &outputs, NULL))
      continue;
    for (char **output = outputs; *output; output++)
      if (path_change_time(*output) >= path_change_time(marker) &&
          binary_kind(*output) != BINARY_NONE && !remove_tree(*output, error))
        return false;
  }
  return remove_tree(capture->unfinished, error) && make_directory(capture->unfinished, error);
}

/* The user was asked to clean. If the product that needed a leftover is gone, that has happened,
 * and a leftover that is still there is one that the build does not make. */
static bool accept_survivors(History *history, GError **error) {
  const GPtrArray *steps = history_steps(history);
  for (guint i = 0; i < steps->len; i++) {
    const Step *step = steps->pdata[i];
    if (step->kind != STEP_LEFTOVER || g_file_test(step->source, G_FILE_TEST_EXISTS) ||
        history_maker(history, step->digest, step->output))
      continue;
    Step survivor = {.kind = STEP_READY_MADE, .output = step->output, .digest = step->digest};
    g_autofree char *file = step_file(step);
    if (g_file_test(file, G_FILE_TEST_EXISTS) && !history_add(history, &survivor, error))
      return false;
  }
  return true;
}

static Build *watch_and_choose(Capture *capture, char *const *argv, const char *state,
                               GError **error) {
  Recording *recording = &capture->recording;
  if (!remove_unfinished_outputs(capture, error) || !accept_survivors(recording->history, error))
    return NULL;
  recording->start = path_change_time(capture->unfinished);
  g_autofree char *log = g_build_filename(state, "build.log", NULL);
  capture->log = log;
  bool built = watch_build(argv, log, &(Watcher){on_start, on_end, on_program, capture}, error);
  /* A build that failed has also made programs, which the next one will not make again. */
  g_autoptr(Survey) survey = survey_tree(recording, built ? error : NULL);
  return built && survey ? choose_build(recording, survey, argv, error) : NULL;
}

/* One Fortran source may need the module file of another, which only running the call makes. */
static bool may_share_modules(const Build *build) {
  guint sources = 0;
  for (guint i = 0; i < build->units->len; i++)
    sources += ((const Unit *)build->units->pdata[i])->language == LANGUAGE_FORTRAN;
  return sources > 1;
}

static Build *capture_build(char *const *argv, const char *state_directory, bool is_one_of_two,
                            GError **error) {
  if (!make_directory(state_directory, error) || !fix_date(state_directory, error))
    return NULL;
  if (is_compiler_call(argv)) {
    g_autoptr(Build) build = build_from_compiler_call(argv, NULL, error);
    if (!build || !may_share_modules(build))
      return g_steal_pointer(&build);
  }

  g_autofree char *state = path_resolve(state_directory, NULL);
  g_autofree char *root = path_resolve(".", NULL);
  g_autofree char *settings = settings_of(argv);
  g_autofree char *tree = digest_of_texts((char *[]){root, NULL});
  g_autofree char *memory = g_build_filename(state, tree, NULL);
  g_autofree char *unfinished = g_build_filename(memory, "unfinished", NULL);
  g_autoptr(GHashTable) archives = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(History) history = make_directory(memory, error) ? history_open(memory, error) : NULL;
  if (!history)
    return NULL;
  g_autoptr(Doubts) doubts = doubts_new(history);
  Capture capture = {{history, root, settings, .archives = archives, is_one_of_two, doubts},
                     .unfinished = unfinished};
  return watch_and_choose(&capture, argv, state, error);
}

Build *build_capture(char *const *argv, const char *state_directory, GError **error) {
  return capture_build(argv, state_directory, false, error);
}

Build *build_capture_one_of_two(char *const *argv, const char *state_directory, GError **error) {
  return capture_build(argv, state_directory, true, error);
}
