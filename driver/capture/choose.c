#include "capture/choose.h"

#include "capture/assemble.h"
#include "capture/binary.h"
#include "capture/generators.h"
#include "capture/paths.h"
#include "support/files.h"

#include <stdio.h>

typedef struct {
  const Recording *recording;
  const Survey *survey;
  GHashTable *current;  /* the set of steps that can still be replayed */
  GHashTable *copies;   /* the set of the digests of the copies that those need */
  GPtrArray *chosen;    /* of Step, like the next two */
  GPtrArray *outdated;  /* a source has changed, and this command did not build them again */
  GPtrArray *unsettled; /* made with other settings */
} Choice;

/* Adds `step` and all behind it to the current steps, unless a source among them has changed. */
static bool is_current(Choice *choice, const Step *step) {
  History *history = choice->recording->history;
  if (!step || !g_hash_table_add(choice->current, (void *)step))
    return true;
  bool current = step->kind != STEP_UNIT || history_has_source(history, step);
  if (step->kind != STEP_UNIT)
    g_hash_table_add(choice->copies, (char *)step->digest);
  else if (!history_source_is_intact(history, step))
    g_hash_table_add(choice->copies, (char *)step->source_digest);
  for (const char *const *word = step->words; step->kind != STEP_UNIT && *word && current; word++)
    current = **word == ARGUMENT_TEXT ||
              is_current(choice, survey_latest(choice->survey, history_step(history, *word + 1)));
  if (!current)
    g_hash_table_remove(choice->current, step);
  return current;
}

static bool is_configured(const char *folder) {
  static const char *const markers[] = {"CMakeCache.txt", "meson-info", "config.status"};
  for (size_t i = 0; i < G_N_ELEMENTS(markers); i++) {
    g_autofree char *marker = g_build_filename(folder, markers[i], NULL);
    if (g_file_test(marker, G_FILE_TEST_EXISTS))
      return true;
  }
  return false;
}

/* The outermost folder around `path`, from the root down, that CMake, Meson or Autoconf has
 * configured for a build. NULL if there is none. */
static char *configured_folder(const char *path, const char *root) {
  g_autofree char *folder = g_path_get_dirname(path);
  bool is_last = g_str_equal(folder, root) || g_str_equal(folder, "/");
  char *outer = is_last ? NULL : configured_folder(folder, root);
  return outer || !is_configured(folder) ? outer : g_steal_pointer(&folder);
}

/* The configured folder that a command such as `cmake --build DIR` names, or NULL. */
static char *folder_named_by(char *const *command) {
  for (; *command; command++) {
    g_autofree char *path = path_resolve(*command, NULL);
    if (is_configured(path))
      return g_steal_pointer(&path);
  }
  return NULL;
}

static bool is_of_another_build(const Step *program, const char *named, const char *root) {
  g_autofree char *folder = named ? configured_folder(program->output, root) : NULL;
  return folder && !path_is_within(program->output, named) && !path_is_within(named, folder);
}

static void sort_programs(Choice *choice, char *const *command) {
  const Recording *recording = choice->recording;
  g_autofree char *named = folder_named_by(command);
  g_autoptr(GList) paths =
      g_list_sort(g_hash_table_get_keys(choice->survey->programs), (GCompareFunc)strcmp);
  for (const GList *path = paths; path; path = path->next) {
    Step *step = g_hash_table_lookup(choice->survey->programs, path->data);
    bool current = is_current(choice, step);
    if (step->fresh)
      g_ptr_array_add(choice->chosen, step);
    else if (is_of_another_build(step, named, recording->root))
      continue;
    else if (!g_str_equal(step->settings, recording->settings))
      g_ptr_array_add(choice->unsettled, step);
    else
      g_ptr_array_add(current ? choice->chosen : choice->outdated, step);
  }
}

static GPtrArray *choose_starts(Choice *choice, char *const *command) {
  const Recording *recording = choice->recording;
  g_autofree char *named = folder_named_by(command);
  g_autoptr(GPtrArray) starts = generator_steps(recording->history, choice->survey);
  GPtrArray *chosen = g_ptr_array_new();
  for (guint i = 0; i < starts->len; i++) {
    const Step *start = starts->pdata[i];
    const Step *program = generator_program(recording->history, start);
    if (is_current(choice, start) && g_str_equal(start->settings, recording->settings) &&
        (start->fresh || !is_of_another_build(program, named, recording->root)))
      g_ptr_array_add(chosen, (void *)start);
  }
  return chosen;
}

/* A program that nobody watched is part of this build if it lies where the build has put one
 * before, or in the configured folder of a chosen one. */
static bool check_stranger(const Choice *choice, const char *path, GError **error) {
  History *history = choice->recording->history;
  g_autofree char *folder = configured_folder(path, choice->recording->root);
  const Step *sibling = NULL;
  for (guint i = 0; folder && i < choice->chosen->len && !sibling; i++)
    if (path_is_within(((const Step *)choice->chosen->pdata[i])->output, folder))
      sibling = choice->chosen->pdata[i];
  Step step = {.kind = STEP_LEFTOVER, .output = path, .digest = history_digest(history, path)};
  bool is_ready_made = !step.digest || history_maker(history, step.digest, path);
  if (is_ready_made || (!sibling && !history_latest(history, path)))
    return true;
  /* The build has just made it, with a compiler that we do not know. */
  if (path_change_time(path) > choice->recording->start) {
    step.kind = STEP_READY_MADE;
    return history_add(history, &step, error);
  }
  if (!sibling && choice->chosen->len)
    sibling = choice->chosen->pdata[0];
  step.source = sibling ? sibling->output : path;
  return history_add(history, &step, error) && refuse_leftover(path, error);
}

static bool check_choice(const Choice *choice, GError **error) {
  const GPtrArray *strangers = choice->survey->strangers;
  for (guint i = 0; i < strangers->len; i++)
    if (!check_stranger(choice, strangers->pdata[i], error))
      return false;
  if (choice->chosen->len)
    return true;
  if (choice->unsettled->len)
    return refuse_settings(choice->recording, choice->unsettled->pdata[0], error);
  if (choice->outdated->len)
    return fail(
        error, "%s is older than its sources, and the build did not make it again." ADVICE_TO_CLEAN,
        ((const Step *)choice->outdated->pdata[0])->output);
  if (strangers->len)
    return fail(error,
                "the build command linked no program, and %s was built before BMOA "
                "watched." ADVICE_TO_CLEAN,
                (char *)strangers->pdata[0]);
  return fail(error, "the build command linked no program with clang, flang or gcc while BMOA "
                     "watched. If it had nothing left to do:" ADVICE_TO_CLEAN);
}

static bool doubt_strangers(const Choice *choice, GError **error) {
  const GPtrArray *strangers = choice->survey->strangers;
  for (guint i = 0; i < strangers->len; i++) {
    const char *path = strangers->pdata[i];
    g_autoptr(GBytes) content =
        path_change_time(path) >= choice->recording->start ? binary_read(path, NULL) : NULL;
    if (content &&
        !doubts_add_unknown(choice->recording->doubts, UNKNOWN_PROGRAM, path, content, error))
      return false;
  }
  return true;
}

/* Such a program holds code with the candidate's flags, which every variant would keep. */
static void refuse_unwatched_links(const Choice *choice, Build *build) {
  const Recording *recording = choice->recording;
  const GPtrArray *strangers = choice->survey->strangers;
  for (guint i = 0; i < strangers->len; i++) {
    const char *doubt =
        doubt_of_file(recording->doubts, history_digest(recording->history, strangers->pdata[i]));
    GError *refusal = NULL;
    if (doubt && !fail(&refusal, "%s", doubt))
      g_hash_table_insert(build->refusals, g_strdup(strangers->pdata[i]), refusal);
  }
  if (doubt_of_generators(recording->doubts))
    build_note_unchecked(build, doubt_of_generators(recording->doubts));
}

static void note(const char *what, const char *first, guint count) {
  g_autofree char *more = count > 1 ? g_strdup_printf(" and %u more", count - 1) : g_strdup("");
  fprintf(stderr, "bmoa: note: %s, and so not analysed: %s%s\n", what, first, more);
}

static void note_steps(const char *what, const GPtrArray *steps) {
  g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < steps->len; i++)
    g_hash_table_add(files, step_file(steps->pdata[i]));
  g_autofree char *first = steps->len ? step_file(steps->pdata[0]) : NULL;
  if (first)
    note(what, first, g_hash_table_size(files));
}

/* Objects that no program uses yet may be linked by a later command. */
static bool forget_the_rest(Choice *choice, GError **error) {
  History *history = choice->recording->history;
  const GPtrArray *steps = history_steps(history);
  for (guint i = 0; i < steps->len; i++) {
    const Step *step = steps->pdata[i];
    bool is_object =
        step->kind == STEP_UNIT || step->kind == STEP_ASSEMBLED || step->kind == STEP_HEADER;
    if (history_maker(history, step->digest, step->output) == step &&
        (step->kind == STEP_READY_MADE ||
         (is_object && history_holds(history, step->output, step->digest)))) {
      is_current(choice, step);
      g_hash_table_add(choice->current, (void *)step);
    }
  }
  return history_prune(history, choice->current, choice->copies, error);
}

Build *choose_build(const Recording *recording, const Survey *survey, char *const *command,
                    GError **error) {
  g_autoptr(GHashTable) current = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) copies = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) chosen = g_ptr_array_new();
  g_autoptr(GPtrArray) outdated = g_ptr_array_new();
  g_autoptr(GPtrArray) unsettled = g_ptr_array_new();
  g_autoptr(GPtrArray) ready_made = g_ptr_array_new();
  Choice choice = {recording, survey, current, copies, chosen, outdated, unsettled};
  sort_programs(&choice, command);
  g_autoptr(GPtrArray) starts = choose_starts(&choice, command);
  if (!doubt_strangers(&choice, error) || !doubts_settle(recording->doubts, current, error))
    return NULL;
  g_autoptr(Build) build = assemble_build(recording, survey, chosen, starts, ready_made, error);
  if (!build || !check_choice(&choice, error))
    return NULL;
  refuse_unwatched_links(&choice, build);
  if (!forget_the_rest(&choice, error))
    return NULL;
  note_steps("older than its sources", outdated);
  note_steps("built with other settings", unsettled);
  note_steps("ready-made or from an unknown compiler", ready_made);
  if (survey->strangers->len && !recording->is_one_of_two)
    note("not built by this command", survey->strangers->pdata[0], survey->strangers->len);
  return g_steal_pointer(&build);
}
