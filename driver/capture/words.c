#include "capture/words.h"

#include "capture/paths.h"
#include "support/process.h"

#define QUOTES "\"'"

enum { RESPONSE_DEPTH_LIMIT = 32 };

/* Only their names are ours: the compiler is asked what they do. */
static const char *const override_variables[] = {[COMPILER_CLANG] = "CCC_OVERRIDE_OPTIONS",
                                                 [COMPILER_FLANG] = "FCC_OVERRIDE_OPTIONS"};

char *const *words_user_environment(void) {
  static GStrv environment;
  static gsize once;
  if (g_once_init_enter(&once)) {
    environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(override_variables); i++)
      g_unsetenv(override_variables[i]);
    g_once_init_leave(&once, 1);
  }
  return environment;
}

/* Not a shell's rules: a backslash escapes inside both kinds of quotes, and # is no comment. */
static GStrv split_words(const char *text, const char *quotes) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  text = skip_bom(text);
  while (*text) {
    g_autoptr(GString) word = g_string_new(NULL);
    for (char quote = 0; *text && (quote || !g_ascii_isspace(*text)); text++) {
      if (*text == '\\' && text[1])
        g_string_append_c(word, *++text);
      else if (*text == quote)
        quote = 0;
      else if (!quote && strchr(quotes, *text))
        quote = *text;
      else
        g_string_append_c(word, *text);
    }
    if (word->len)
      g_strv_builder_add(words, word->str);
    text += *text ? 1 : 0;
  }
  return g_strv_builder_end(words);
}

static bool expand(GStrvBuilder *result, char *const *words, const char *directory, int depth,
                   GError **error) {
  for (; *words; words++) {
    g_autofree char *path = **words == '@' ? path_resolve(*words + 1, directory) : NULL;
    g_autofree char *text = NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
      g_strv_builder_add(result, *words);
      continue;
    }
    if (depth == RESPONSE_DEPTH_LIMIT)
      return fail(error, "the response file %s includes itself", path);
    if (!g_file_get_contents(path, &text, NULL, error))
      return false;
    g_auto(GStrv) inner = split_words(text, QUOTES);
    if (!expand(result, inner, directory, depth + 1, error))
      return false;
  }
  return true;
}

GStrv words_expand(char *const *words, const char *directory, GError **error) {
  g_autoptr(GStrvBuilder) result = g_strv_builder_new();
  return expand(result, words, directory, 0, error) ? g_strv_builder_end(result) : NULL;
}

/* Asks for the line that -frecord-command-line would put into an object: that is the command after
 * the edits. `probe` are the words that make the compiler tell, which come first there too. */
static GStrv recorded_command(const Compiler *compiler, const char *probe, char *const *words,
                              const char *directory, char *const *environment) {
  static const char marker[] = "\"-record-command-line\" ";
  g_auto(GStrv) probe_words = g_strsplit(probe, " ", 0);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add(builder, compiler->path);
  g_strv_builder_addv(builder, (const char **)probe_words);
  g_strv_builder_addv(builder, (const char **)words);
  g_auto(GStrv) command = g_strv_builder_end(builder);
  g_auto(GStrv) unwatched = g_environ_unsetenv(g_strdupv((char **)environment), "LD_PRELOAD");
  g_autofree char *jobs = NULL;
  run_tool_in(unwatched, command, directory, NULL, &jobs, NULL);
  const char *found = jobs ? strstr(jobs, marker) : NULL;
  g_auto(GStrv) job = found ? split_words(found, QUOTES) : NULL;
  g_auto(GStrv) recorded = job && job[1] ? split_words(job[1], "") : NULL;
  if (!recorded || !*recorded)
    return NULL;

  char **next_probe = probe_words;
  for (char **word = recorded + 1; *word; word++) {
    /* The compiler has names of its own for -lstdc++ and --no-demangle, and adds its mode. */
    static const char reserved[] = "-Z-reserved-lib-";
    g_autofree char *library = g_str_has_prefix(*word, reserved)
                                   ? g_strconcat("-l", *word + strlen(reserved), NULL)
                                   : NULL;
    if (*next_probe && g_str_equal(*word, *next_probe))
      next_probe++;
    else if (library ||
             !(g_str_has_prefix(*word, "-Z-") || g_str_has_prefix(*word, "--driver-mode=")))
      g_strv_builder_add(builder, library ? library : *word);
  }
  return g_strv_builder_end(builder);
}

GStrv words_final(const Compiler *compiler, char *const *arguments, const char *directory,
                  char *const *environment, GError **error) {
  g_auto(GStrv) words = words_expand(arguments, directory, error);
  if (!words || compiler->family == COMPILER_GCC ||
      !g_environ_getenv((char **)environment, override_variables[compiler->family]))
    return g_steal_pointer(&words);
  /* A link needs a source to be told. A command that still tells nothing compiles nothing. */
  const char *const probes[] = {"-### -frecord-command-line",
                                compiler->family == COMPILER_FLANG
                                    ? "-### -frecord-command-line -x f95 /dev/null -x none"
                                    : "-### -frecord-command-line -x c /dev/null -x none"};
  GStrv edited = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(probes) && !edited; i++)
    edited = recorded_command(compiler, probes[i], words, directory, environment);
  return edited ? edited : g_steal_pointer(&words);
}
