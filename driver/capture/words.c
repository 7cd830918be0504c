#include "capture/words.h"

#include "capture/paths.h"

enum { RESPONSE_DEPTH_LIMIT = 32 };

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
static GStrv split_response(const char *text) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  text = skip_bom(text);
  while (*text) {
    g_autoptr(GString) word = g_string_new(NULL);
    for (char quote = 0; *text && (quote || !g_ascii_isspace(*text)); text++) {
      if (*text == '\\' && text[1])
        g_string_append_c(word, *++text);
      else if (*text == quote)
        quote = 0;
      else if (!quote && (*text == '"' || *text == '\''))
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
    g_auto(GStrv) inner = split_response(text);
    if (!expand(result, inner, directory, depth + 1, error))
      return false;
  }
  return true;
}

GStrv words_expand(char *const *words, const char *directory, GError **error) {
  g_autoptr(GStrvBuilder) result = g_strv_builder_new();
  return expand(result, words, directory, 0, error) ? g_strv_builder_end(result) : NULL;
}

static void substitute(GPtrArray *words, const char *edit) {
  g_auto(GStrv) parts = g_strsplit(edit, "/", 3);
  if (g_strv_length(parts) < 3 || !g_str_has_suffix(parts[2], "/"))
    return;
  parts[2][strlen(parts[2]) - 1] = '\0';
  g_autofree char *first_match = g_strdup_printf("^.*?\\K(?:%s)", parts[1]);
  g_autoptr(GRegex) regex = g_regex_new(first_match, G_REGEX_RAW, 0, NULL);
  for (unsigned i = 0; regex && i < words->len; i++) {
    char *changed = g_regex_replace(regex, words->pdata[i], -1, 0, parts[2], 0, NULL);
    if (changed) {
      g_free(words->pdata[i]);
      words->pdata[i] = changed;
    }
  }
}

/* One edit in the language of CCC_OVERRIDE_OPTIONS. */
static void apply_edit(GPtrArray *words, const char *edit) {
  if (*edit == '^' || *edit == '+')
    g_ptr_array_insert(words, *edit == '^' ? 0 : -1, g_strdup(edit + 1));
  if (g_str_has_prefix(edit, "s/"))
    substitute(words, edit);
  for (unsigned i = 0; i < words->len;) {
    const char *word = words->pdata[i];
    bool named = (*edit == 'x' || *edit == 'X') && g_str_equal(word, edit + 1);
    if (named || (*edit == 'O' && g_regex_match_simple("^-O[0-9sz]?$", word, G_REGEX_RAW, 0)))
      g_ptr_array_remove_range(words, i, *edit == 'X' && i + 1 < words->len ? 2 : 1);
    else
      i++;
  }
  if (*edit == 'O')
    g_ptr_array_add(words, g_strconcat("-", edit, NULL));
}

GStrv words_final(const Compiler *compiler, char *const *arguments, const char *directory,
                  char *const *environment, GError **error) {
  GStrv expanded = words_expand(arguments, directory, error);
  const char *edits =
      compiler->family == COMPILER_GCC
          ? NULL
          : g_environ_getenv((char **)environment, override_variables[compiler->family]);
  if (!expanded || !edits)
    return expanded;
  GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
  for (char **word = expanded; *word; word++)
    g_ptr_array_add(words, *word);
  g_free((void *)expanded);
  g_auto(GStrv) list = g_strsplit(edits + (*edits == '#'), " ", 0);
  for (char **edit = list; *edit; edit++)
    apply_edit(words, *edit);
  g_ptr_array_add(words, NULL);
  return (GStrv)g_ptr_array_free(words, FALSE);
}
