#include "capture/call.h"

#include "capture/languages.h"
#include "capture/options.h"
#include "capture/paths.h"
#include "capture/tools.h"
#include "capture/words.h"

typedef struct {
  Call *call;
  const char *language; /* the -x in force */
  bool only_inputs;     /* after -- */
  bool no_code, compile, shared, relocatable;
} Parser;

static Word *add_word(Call *call, WordRole role, const char *prefix, const char *text) {
  Word word = {.role = role, .text = g_strconcat(prefix, text, NULL)};
  g_array_append_val(call->words, word);
  return &g_array_index(call->words, Word, call->words->len - 1);
}

static void add_input(const Parser *parser, const char *path) {
  Word *word = add_word(parser->call, WORD_FILE, "", path);
  word->forced_language = g_strdup(parser->language);
  language_of_input(parser->call->compiler, parser->call->directory, word);
}

/* Handles the roles that compiler and linker share, and says if `option` has one. */
static bool add_link_option(Parser *parser, Option option) {
  parser->shared |= option.role == OPTION_SHARED;
  parser->relocatable |= option.role == OPTION_RELOCATABLE;
  if (option.role == OPTION_LIBRARY)
    add_word(parser->call, WORD_LIBRARY, "-l", option.value);
  if (option.role == OPTION_LIBRARY_PATH)
    add_word(parser->call, WORD_LIBRARY_PATH, "-L", option.value);
  return option.role == OPTION_LIBRARY || option.role == OPTION_LIBRARY_PATH ||
         option.role == OPTION_SIDE_FILE;
}

static void pass_to_linker(Call *call, const char *text) {
  bool whole = !*text || strchr(text, ',');
  if (whole)
    add_word(call, WORD_LINK_FLAG, "", "-Xlinker");
  add_word(call, WORD_LINK_FLAG, whole ? "" : "-Wl,", text);
}

static bool is_linker_input(const Call *call, const char *text) {
  g_autofree char *path = path_resolve(text, call->directory);
  return *text != '-' && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* Reads a run of -Wl, and -Xlinker options as one list: a value may be in the next of them. */
static char *const *add_linker_words(Parser *parser, char *const *words, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  while (*words && **words == '-') {
    Option option = option_of_compiler(parser->call->compiler, words);
    if (!option.words || (option.role != OPTION_LINKER_LIST && option.role != OPTION_LINKER_WORD))
      break;
    g_auto(GStrv) parts = g_strsplit(option.value, ",", option.role == OPTION_LINKER_LIST ? 0 : 1);
    g_strv_builder_addv(builder, (const char **)parts);
    words += option.words;
  }
  g_auto(GStrv) given = g_strv_builder_end(builder);
  g_auto(GStrv) list = words_expand(given, parser->call->directory, error);
  for (char **next = list; next && *next;) {
    Option option = option_of_linker(next);
    unsigned count = MAX(option.words, 1);
    if (is_linker_input(parser->call, *next))
      add_word(parser->call, WORD_FILE, "", *next);
    else if (!option.words || !add_link_option(parser, option))
      for (unsigned i = 0; i < count; i++)
        pass_to_linker(parser->call, next[i]);
    next += count;
  }
  return list ? words : NULL;
}

static void add_option(Parser *parser, Option option, char *const *words) {
  Call *call = parser->call;
  if (add_link_option(parser, option))
    return;
  switch (option.role) {
  case OPTION_OUTPUT:
    g_free(call->output);
    call->output = g_strdup(option.value);
    break;
  case OPTION_LANGUAGE:
    parser->language = g_str_equal(option.value, "none") ? NULL : option.value;
    break;
  case OPTION_COMPILE:
    parser->compile = true;
    call->emits_assembly |= g_str_equal(words[0], "-S");
    break;
  case OPTION_NO_CODE:
    parser->no_code = true;
    break;
  case OPTION_MODULE_PATH:
    add_word(call, WORD_FLAG, "-I", option.value);
    break;
  default:
    for (unsigned i = 0; i < option.words; i++)
      add_word(call, option.role == OPTION_PLAIN ? WORD_FLAG : WORD_LINK_FLAG, "", words[i]);
  }
}

/* A precompiled header fits only the flags that it was made with. CMake names the header itself
 * right after it, so that its four words can go. */
static bool is_spare_precompiled_header(char *const *words) {
  static const char *const pattern[] = {"-Xclang", "-include-pch", "-Xclang",
                                        NULL,      "-Xclang",      "-include"};
  for (size_t i = 0; i < G_N_ELEMENTS(pattern); i++)
    if (!words[i] || (pattern[i] && !g_str_equal(words[i], pattern[i])))
      return false;
  return true;
}

/* Returns the words after those that it has read. */
static char *const *parse_next(Parser *parser, char *const *words, GError **error) {
  if (g_str_equal(*words, "--") && !parser->only_inputs) {
    parser->only_inputs = true;
    return words + 1;
  }
  if (**words != '-' || !words[0][1] || parser->only_inputs) {
    if (**words)
      add_input(parser, *words);
    return words + 1;
  }
  if (is_spare_precompiled_header(words))
    return words + 4;
  Option option = option_of_compiler(parser->call->compiler, words);
  if (!option.words) {
    fail(error, "the compiler option %s lacks its value", *words);
    return NULL;
  }
  if (option.role == OPTION_LINKER_LIST || option.role == OPTION_LINKER_WORD)
    return add_linker_words(parser, words, error);
  add_option(parser, option, words);
  return words + option.words;
}

/* An empty entry of a search path means the current folder. */
static GStrv search_path(const Call *call, const char *variable) {
  const char *value = g_environ_getenv(call->environment, variable);
  GStrv folders = g_strsplit(value ? value : "", ":", 0);
  for (char **folder = folders; *folder; folder++)
    if (!**folder) {
      g_free(*folder);
      *folder = g_strdup(".");
    }
  return folders;
}

/* Replays inherit our environment, so only what the build itself has set needs a flag. No tool says
 * which flag does the same as a variable. */
static void add_link_environment(Call *call) {
  static const struct {
    const char *variable;
    WordRole role;
    const char *flag;
  } paths[] = {{"LIBRARY_PATH", WORD_LIBRARY_PATH, "-L"},
               {"COMPILER_PATH", WORD_LINK_FLAG, "-B"},
               {"LD_RUN_PATH", WORD_LINK_FLAG, "-Wl,-rpath,"},
               {"LD_LIBRARY_PATH", WORD_LINK_FLAG, "-Wl,-rpath-link,"}};
  for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
    const char *variable = paths[i].variable;
    if (g_strcmp0(g_environ_getenv(call->environment, variable), g_getenv(variable)) == 0)
      continue;
    g_auto(GStrv) folders = search_path(call, variable);
    for (char **folder = folders; *folder; folder++)
      add_word(call, paths[i].role, paths[i].flag, *folder);
  }
}

static CallKind kind_of(const Parser *parser) {
  bool has_input = false;
  bool has_link_input = false;
  FOR_EACH_WORD (word, parser->call) {
    bool is_input = word_is_source(word) || word->role == WORD_FILE || word->role == WORD_LIBRARY;
    has_input |= is_input;
    has_link_input |= is_input && !word->is_header;
  }
  if (parser->no_code || !has_input)
    return CALL_NO_CODE;
  if (parser->compile || !has_link_input)
    return CALL_COMPILE;
  if (parser->relocatable)
    return CALL_LINK_RELOCATABLE;
  return parser->shared ? CALL_LINK_SHARED : CALL_LINK_EXECUTABLE;
}

static void clear_word(void *data) {
  Word *word = data;
  g_free(word->text);
  g_free(word->forced_language);
}

Call *call_parse(char *const *argv, const char *directory, char *const *environment,
                 GError **error) {
  while (tool_is_launcher(argv[0]) && argv[1])
    argv++;
  g_autoptr(Call) call = g_new0(Call, 1);
  call->directory = path_resolve(".", directory);
  call->environment = g_strdupv((char **)environment);
  call->words = g_array_new(FALSE, FALSE, sizeof(Word));
  g_array_set_clear_func(call->words, clear_word);
  call->compiler = compiler_find(argv[0], call->directory, error);
  if (!call->compiler)
    return NULL;
  g_auto(GStrv) words = words_final(call->compiler, argv + 1, call->directory, environment, error);
  Parser parser = {.call = call};
  char *const *rest = words;
  while (rest && *rest)
    rest = parse_next(&parser, rest, error);
  if (!rest)
    return NULL;
  add_link_environment(call);
  call->kind = kind_of(&parser);
  return g_steal_pointer(&call);
}

void call_free(Call *call) {
  g_free(call->directory);
  g_free(call->output);
  g_strfreev(call->environment);
  g_array_unref(call->words);
  g_free(call);
}

bool word_is_source(const Word *word) {
  return word->role == WORD_SOURCE || word->role == WORD_OTHER_SOURCE;
}

char *call_output(const Call *call, const Word *source) {
  if (call->output || !source)
    return path_locate(call->output ? call->output : "a.out", call->directory);
  if (source->is_header) {
    g_autofree char *header = path_locate(source->text, call->directory);
    bool is_gcc = call->compiler->family == COMPILER_GCC;
    return g_strconcat(header, is_gcc ? ".gch" : ".pch", NULL);
  }
  g_autofree char *stem = g_path_get_basename(source->text);
  char *suffix = strrchr(stem, '.');
  if (suffix)
    *suffix = '\0';
  return g_strconcat(call->directory, "/", stem, call->emits_assembly ? ".s" : ".o", NULL);
}

static void add_search_path(GStrvBuilder *flags, const Call *call, const char *variable,
                            const char *flag) {
  g_auto(GStrv) folders = search_path(call, variable);
  for (char **folder = folders; *folder; folder++)
    g_strv_builder_add_many(flags, flag, *folder, NULL);
}

GStrv call_unit_flags(const Call *call, const Word *source) {
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  FOR_EACH_WORD (word, call)
    if (word->role == WORD_FLAG)
      g_strv_builder_add(flags, word->text);
  if (source->language != LANGUAGE_FORTRAN) {
    add_search_path(flags, call, "CPATH", "-I");
    add_search_path(flags, call,
                    source->language == LANGUAGE_C ? "C_INCLUDE_PATH" : "CPLUS_INCLUDE_PATH",
                    "-isystem");
  }
  if (source->forced_language)
    g_strv_builder_add_many(flags, "-x", source->forced_language, NULL);
  return g_strv_builder_end(flags);
}

GStrv word_link_arguments(const Word *word) {
  if (word->forced_language)
    return g_strdupv((char *[]){"-x", word->forced_language, word->text, "-x", "none", NULL});
  return g_strdupv((char *[]){word->text, NULL});
}
