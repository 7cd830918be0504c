#include "capture/record.h"

#include "capture/binary.h"
#include "capture/paths.h"
#include "support/files.h"

static Step step_of(const Recording *recording, const Call *call, StepKind kind,
                    const char *output) {
  return (Step){.kind = kind,
                .output = output,
                .digest = output ? history_renew_digest(recording->history, output) : NULL,
                .compiler = call->compiler->path,
                .directory = call->directory,
                .settings = recording->settings};
}

/* The header behind the precompiled one that `flags[0]` and its value bring in, or NULL. */
static const char *header_behind(History *history, const Call *call, char *const *flags) {
  static const struct {
    const char *flag, *suffix;
  } forms[] = {{"-include-pch", ""}, {"-include", ".pch"}, {"-include", ".gch"}};
  for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
    if (!g_str_equal(flags[0], forms[i].flag) || !flags[1])
      continue;
    g_autofree char *file = g_strconcat(flags[1], forms[i].suffix, NULL);
    g_autofree char *path = path_resolve(file, call->directory);
    const char *digest = history_digest(history, path);
    const Step *step = digest ? history_maker(history, digest, path) : NULL;
    if (step && step->kind == STEP_HEADER)
      return step->source;
  }
  return NULL;
}

/* Clang refuses a header that was precompiled under other floating-point flags. Behind -Xclang, it
 * does not look for one. */
static GStrv flags_without_precompiled_header(History *history, const Call *call,
                                              const Word *source) {
  g_auto(GStrv) given = call_unit_flags(call, source);
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  for (char **flag = given; *flag; flag++) {
    const char *header =
        call->compiler->family == COMPILER_CLANG ? header_behind(history, call, flag) : NULL;
    if (header)
      g_strv_builder_add_many(flags, "-Xclang", "-include", "-Xclang", header, NULL);
    else
      g_strv_builder_add(flags, *flag);
    flag += header ? 1 : 0;
  }
  return g_strv_builder_end(flags);
}

/* The source is copied, since a generated one may be gone or rewritten when the build ends. */
static const Step *record_unit(Recording *recording, const Call *call, const Word *source,
                               const char *output, GError **error) {
  g_autofree char *path = path_resolve(source->text, call->directory);
  g_autoptr(GBytes) content = binary_read(path, error);
  if (!content)
    return NULL;
  g_autofree char *digest = digest_of_bytes(content);
  g_auto(GStrv) flags = flags_without_precompiled_header(recording->history, call, source);
  Step step = step_of(recording, call, STEP_UNIT, output);
  step.source = source->text;
  step.source_digest = digest;
  step.language = source->language;
  step.words = (const char *const *)flags;
  return history_keep_copy(recording->history, digest, source->text, content, error)
             ? history_add(recording->history, &step, error)
             : NULL;
}

/* The unit that a source such as assembly was itself compiled from, if any. */
static const Step *unit_behind(Recording *recording, const Call *call, const Word *source) {
  g_autofree char *path = path_resolve(source->text, call->directory);
  const char *digest = history_digest(recording->history, path);
  const Step *step = digest ? history_maker(recording->history, digest, path) : NULL;
  return step && step->kind == STEP_UNIT ? step : NULL;
}

static bool is_replayable(const Call *call, const Word *source) {
  g_autofree char *path = path_resolve(source->text, call->directory);
  return source->role == WORD_SOURCE && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
         !g_str_has_prefix(source->text, "/dev/");
}

static bool record_compile(Recording *recording, const Call *call, const Word *source,
                           GError **error) {
  g_autofree char *output = call_output(call, source);
  if (!g_file_test(output, G_FILE_TEST_IS_REGULAR))
    return true;
  if (is_replayable(call, source)) {
    const Step *unit = record_unit(recording, call, source, output, error);
    if (unit)
      doubts_add_unit(recording->doubts, unit);
    return unit;
  }
  g_autofree char *path = path_resolve(source->text, call->directory);
  Step step = step_of(recording, call, source->is_header ? STEP_HEADER : STEP_ASSEMBLED, output);
  step.source = path;
  const Step *unit = unit_behind(recording, call, source);
  if (unit) {
    const char *digest = step.digest;
    step = *unit;
    step.output = output;
    step.digest = digest;
  } else if (!source->is_header && origin_is_altered_source(recording, path)) {
    return true; /* a link finds the compiler's signature on an object of unknown origin */
  }
  return history_add(recording->history, &step, error);
}

/* The file that -l`name` finds in the call's own folders, spelled as the linker would. */
static char *find_library(const Call *call, const char *name, bool only_static) {
  static const char *const suffixes[] = {".so", ".a"};
  FOR_EACH_WORD (folder, call) {
    for (size_t i = only_static; folder->role == WORD_LIBRARY_PATH && i < G_N_ELEMENTS(suffixes);
         i++) {
      const char *place = folder->text + strlen("-L");
      g_autofree char *file = *name == ':' ? g_strconcat(place, "/", name + 1, NULL)
                                           : g_strconcat(place, "/lib", name, suffixes[i], NULL);
      g_autofree char *path = path_resolve(file, call->directory);
      if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&file);
    }
  }
  return NULL;
}

static bool is_wholly_static(const Call *call) {
  FOR_EACH_WORD (word, call)
    if (g_strv_contains((const char *[]){"-static", "--static", "-static-pie", NULL}, word->text))
      return true;
  return false;
}

/* Whether -l finds only archives after `flag`, given whether it did before. */
static bool is_static_after(const char *flag, bool before) {
  static const char *const on[] = {"-Wl,-Bstatic", "-Wl,-static", "-Wl,-dn", "-Wl,-non_shared",
                                   NULL};
  static const char *const off[] = {"-Wl,-Bdynamic", "-Wl,-dy", "-Wl,-call_shared", NULL};
  return g_strv_contains(on, flag) || (before && !g_strv_contains(off, flag));
}

static bool add_argument(Recording *recording, const Call *call, const Word *word,
                         const char *output, bool only_static, GStrvBuilder *arguments,
                         GError **error) {
  g_autofree char *library = word->role == WORD_LIBRARY
                                 ? find_library(call, word->text + strlen("-l"), only_static)
                                 : NULL;
  if (library || word->role == WORD_FILE)
    return origin_add_argument(recording, arguments, word->text, library ? library : word->text,
                               output, call->directory, error);
  const Step *unit = word->role == WORD_OTHER_SOURCE ? unit_behind(recording, call, word) : NULL;
  if (is_replayable(call, word)) {
    unit = record_unit(recording, call, word, NULL, error);
    if (!unit)
      return false;
  }
  g_autofree char *path =
      word->role == WORD_OTHER_SOURCE && !unit ? path_resolve(word->text, call->directory) : NULL;
  if (path && origin_is_altered_source(recording, path)) {
    unit = history_add(recording->history, &(Step){.kind = STEP_ALTERED, .output = path}, error);
    if (!unit)
      return false;
  }
  g_auto(GStrv) texts = word_link_arguments(word);
  for (char **text = texts; *text && !unit; text++)
    arguments_add(arguments, ARGUMENT_TEXT, *text);
  if (unit)
    arguments_add(arguments, ARGUMENT_STEP, unit->id);
  return true;
}

static bool record_link(Recording *recording, const Call *call, GError **error) {
  static const StepKind kinds[] = {[CALL_LINK_EXECUTABLE] = STEP_EXECUTABLE,
                                   [CALL_LINK_SHARED] = STEP_SHARED,
                                   [CALL_LINK_RELOCATABLE] = STEP_RELOCATABLE};
  g_autofree char *output = call_output(call, NULL);
  if (binary_kind(output) == BINARY_NONE)
    return true;
  g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
  bool only_static = is_wholly_static(call);
  guint pushed_states = 0;
  FOR_EACH_WORD (word, call) {
    only_static = is_static_after(word->text, only_static);
    if (g_str_equal(word->text, "-Wl,--push-state"))
      pushed_states = pushed_states << 1U | only_static;
    if (g_str_equal(word->text, "-Wl,--pop-state")) {
      only_static = pushed_states & 1U;
      pushed_states >>= 1U;
    }
    if (!add_argument(recording, call, word, output, only_static, arguments, error))
      return false;
  }
  g_auto(GStrv) words = g_strv_builder_end(arguments);
  Step step = step_of(recording, call, kinds[call->kind], output);
  step.words = (const char *const *)words;
  return history_add(recording->history, &step, error);
}

bool record_call(Recording *recording, const Call *call, GError **error) {
  if (call->kind != CALL_COMPILE)
    return record_link(recording, call, error);
  FOR_EACH_WORD (word, call)
    if (word_is_source(word) && !record_compile(recording, call, word, error))
      return false;
  return true;
}
