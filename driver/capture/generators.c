/* The words of a start are its program's step, then as texts its variables (NAME=VALUE), the
 * program's path and its arguments. Its source is where its stdout went, and its digest names the
 * copy of its stdin. */
#include "capture/generators.h"

#include "capture/binary.h"
#include "capture/paths.h"
#include "capture/words.h"
#include "support/files.h"
#include "support/process.h"

#include <unistd.h>

#define INPUT_NAME "stdin"
#define PIPE_PREFIX "pipe:"

/* The shim is preloaded by a descriptor of ours, which a replay does not have. */
static void add_preloads(GStrvBuilder *words, const char *libraries) {
  g_autoptr(GRegex) shim = g_regex_new("/proc/\\d+/fd/\\d+:?", G_REGEX_RAW, 0, NULL);
  g_autofree char *own = g_regex_replace_literal(shim, libraries, -1, 0, "", 0, NULL);
  g_autofree char *setting = g_strconcat("LD_PRELOAD=", own, NULL);
  if (*own)
    arguments_add(words, ARGUMENT_TEXT, setting);
}

/* An environment may hold secrets, so of what the build has set, only that is kept which the loader
 * reads or the program names. */
static void add_variables(GStrvBuilder *words, const StartedProgram *started, GBytes *code) {
  /* An emulator or an interpreter, or else the code itself. */
  g_autoptr(GBytes) host = binary_read(started->argv[0], NULL);
  for (char *const *environment = started->environment; *environment; environment++) {
    g_autofree char *name = g_strndup(*environment, strcspn(*environment, "="));
    bool is_read = g_str_equal(name, "LD_LIBRARY_PATH") || binary_has_string(code, name) ||
                   (host && binary_has_string(host, name));
    if (g_str_has_prefix(*environment, "LD_PRELOAD="))
      add_preloads(words, *environment + strlen("LD_PRELOAD="));
    else if (is_read && **environment != '/' &&
             !g_strv_contains((const char *const *)words_user_environment(), *environment))
      arguments_add(words, ARGUMENT_TEXT, *environment);
  }
}

/* What shares the way of the messages, or leads nowhere, is only shown. */
static const char *destination_of(const StartedProgram *started, const char *log) {
  const char *output = started->streams[STDOUT_FILENO];
  if (g_file_test(output, G_FILE_TEST_IS_REGULAR))
    return g_str_equal(output, log) ? NULL : output;
  return g_str_has_prefix(output, PIPE_PREFIX) &&
                 !g_str_equal(output, started->streams[STDERR_FILENO])
             ? PIPE_PREFIX
             : NULL;
}

static bool keep_input(History *history, const char *input, const char *name, char **input_copy,
                       GError **error) {
  if (g_str_has_prefix(input, PIPE_PREFIX)) {
    *input_copy = history_copy_path(history, name, INPUT_NAME);
    g_autofree char *folder = g_path_get_dirname(*input_copy);
    return make_directory(folder, error);
  }
  g_autoptr(GBytes) content = binary_read(input, NULL);
  return !content || history_keep_copy(history, name, INPUT_NAME, content, error);
}

bool generator_record(Recording *recording, const StartedProgram *started, const char *log,
                      char **input_copy, GError **error) {
  const char *path = started->code;
  const Step *program = NULL;
  if (!history_program_at(recording->history, path, &program, error))
    return false;
  bool is_unknown = (!program || !step_is_program(program)) && !path_is_probe(path) &&
                    path_change_time(path) >= recording->start;
  g_autoptr(GBytes) code =
      is_unknown || (program && step_is_program(program)) ? binary_read(path, NULL) : NULL;
  if (!code)
    return true;
  if (is_unknown)
    return doubts_add_unknown(recording->doubts, UNKNOWN_GENERATOR, path, code, error);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  arguments_add(builder, ARGUMENT_STEP, program->id);
  add_variables(builder, started, code);
  for (char *const *word = started->argv; *word; word++)
    arguments_add(builder, ARGUMENT_TEXT, *word);
  g_auto(GStrv) words = g_strv_builder_end(builder);

  const char *input = started->streams[STDIN_FILENO];
  g_autofree char *copy =
      g_str_has_prefix(input, "/dev/") || !*input ? NULL : g_uuid_string_random();
  Step step = {.kind = STEP_START,
               .source = destination_of(started, log),
               .digest = copy,
               .directory = started->directory,
               .settings = recording->settings,
               .words = (const char *const *)words};
  if (copy && !keep_input(recording->history, input, copy, input_copy, error))
    return false;
  *input_copy = *input_copy ? *input_copy : g_strdup("");
  return history_add(recording->history, &step, error);
}

const Step *generator_program(const History *history, const Step *start) {
  return *start->words ? history_step(history, *start->words + 1) : NULL;
}

/* A program that is linked again is also started again, if the build still needs that. One that is
 * gone may have been an intermediate file, and counts while its output is there. */
static bool still_counts(const History *history, const Survey *survey, const Step *start) {
  const Step *program = generator_program(history, start);
  if (!program || start->fresh)
    return program != NULL;
  const Step *in_place = g_hash_table_lookup(survey->programs, program->output);
  if (program->fresh || (in_place && !g_str_equal(in_place->id, program->id)))
    return false;
  return in_place || *start->source != '/' || g_file_test(start->source, G_FILE_TEST_EXISTS);
}

GPtrArray *generator_steps(const History *history, const Survey *survey) {
  const GPtrArray *steps = history_steps(history);
  g_autoptr(GHashTable) renewed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *starts = g_ptr_array_new();
  for (guint i = steps->len; i-- > 0;) {
    const Step *step = steps->pdata[i];
    if (step->kind != STEP_START || !still_counts(history, survey, step))
      continue;
    g_autofree char *words = digest_of_texts((char *const *)step->words);
    g_autofree char *key = g_strjoin(" ", words, step->directory, step->source, NULL);
    /* Equal commands of one build may still have had other inputs. */
    if (!g_hash_table_contains(renewed, key) || (step->fresh && *step->digest))
      g_ptr_array_insert(starts, 0, (void *)step);
    if (step->fresh)
      g_hash_table_add(renewed, g_steal_pointer(&key));
  }
  return starts;
}

static char *quoted(const char *word) {
  return shell_join((char *[]){(char *)word, NULL});
}

Generator *generator_new(const History *history, const Step *start, const Product *program) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (const char *const *word = start->words + 1; *word; word++)
    g_strv_builder_add(builder, *word + 1);
  g_auto(GStrv) words = g_strv_builder_end(builder);
  g_autofree char *line = shell_join(words);
  g_autofree char *directory = quoted(start->directory);
  g_autofree char *copy = history_copy_path(history, start->digest, INPUT_NAME);
  g_autofree char *input = quoted(*start->digest ? copy : "/dev/null");
  Generator generator = {.program = program,
                         .command = g_strdup_printf("(cd %s && %s%s <%s%s)", directory,
                                                    *words && **words == '/' ? "" : "env ", line,
                                                    input, *start->source ? "" : " >/dev/null"),
                         .output = *start->source == '/' ? g_strdup(start->source) : NULL};
  return g_memdup2(&generator, sizeof generator);
}

void generator_free(Generator *generator) {
  g_free(generator->command);
  g_free(generator->output);
  g_free(generator);
}
