#include "reduce/tools.h"

#include "support/install.h"
#include "support/process.h"

/* Only a miscompiled loop gets near it. */
#define PROCESSOR_SECONDS "60"

#define STRIP_FLAGS                                                                                \
  "sed -E -e ':a' -e 's/ (fast|reassoc|nnan|ninf|nsz|arcp|contract|afn|nofpclass\\([^)]*\\)) / /'" \
  " -e ta -e 's/(-fp-math\"=)\"true/\\1\"false/g'"

enum { FIRST_WITH_ONE_LIBMVEC = 21 };

static void append_word(GString *flags, const char *word) {
  g_autofree char *quoted = shell_join((char *[]){(char *)word, NULL});
  g_string_append_printf(flags, " %s", quoted);
}

/* The value of the last word that starts with `prefix`, or NULL. */
static const char *last_value(char *const *words, const char *prefix) {
  const char *value = NULL;
  for (; *words; words++)
    if (g_str_has_prefix(*words, prefix))
      value = *words + strlen(prefix);
  return value;
}

static void read_level(Tools *tools, const char *level) {
  bool is_size = level && strchr("sz", *level);
  tools->back_end_level = !level                    ? 0
                          : is_size                 ? 2
                          : g_ascii_isdigit(*level) ? MIN(g_ascii_digit_value(*level), 3)
                          : *level == 'f'           ? 3
                                                    : 1;
  tools->pipeline = g_strdup_printf("default<O%c>", is_size ? *level : '0' + tools->back_end_level);
}

static void read_job(Tools *tools, char *const *words) {
  const char *const *all = (const char *const *)words;
  read_level(tools, last_value(words, "-O"));
  GString *shared = g_string_new(NULL);
  for (char *const *word = words; *word; word++)
    if (g_str_equal(*word, "-mllvm") && word[1] && !g_str_has_prefix(word[1], "-bmoa-"))
      append_word(shared, word[1]);
  /* The other vector libraries are not part of the system, so a test could not load them. */
  bool has_libmvec = g_strcmp0(last_value(words, "-fveclib="), "libmvec") == 0;
  if (has_libmvec)
    append_word(shared, tools->compiler->major < FIRST_WITH_ONE_LIBMVEC
                            ? "-vector-library=LIBMVEC-X86"
                            : "-vector-library=LIBMVEC");
  tools->jitlink_flags = g_strdup(has_libmvec ? " -preload=libmvec.so.1" : "");
  tools->llc_flags = g_strdup(shared->str);

  /* Before it had these flags, flang always vectorized. */
  bool is_clang = tools->compiler->family == COMPILER_CLANG;
  bool tells = tools->back_end_level > 1 && (is_clang || last_value(words, "-vectorize-"));
  if (tells && !g_strv_contains(all, "-vectorize-loops"))
    g_string_append(shared, " -force-vector-width=1 -force-vector-interleave=1");
  if (tells && !g_strv_contains(all, "-vectorize-slp"))
    g_string_append(shared, " -vectorize-slp=false");
  if (g_strv_contains(all, "-fno-unroll-loops"))
    g_string_append(shared, " -disable-loop-unrolling");
  tools->opt_flags = g_string_free(shared, FALSE);
  tools->fuses = is_clang && g_strcmp0(last_value(words, "-ffp-contract="), "fast") == 0;
}

Tools *tools_new(const Workpiece *piece, GError **error) {
  static const char *const needed[] = {"opt", "llc", "lli", "llvm-jitlink", "llvm-reduce"};
  g_autoptr(Tools) tools = g_new0(Tools, 1);
  tools->compiler = piece->unit->compiler;
  for (size_t i = 0; i < G_N_ELEMENTS(needed); i++) {
    g_autofree char *path = compiler_tool(tools->compiler, needed[i], error);
    if (!path)
      return NULL;
  }
  tools->plugin = install_plugin(tools->compiler->major, error);
  const char *jobs = tools->plugin ? compile_job_of(piece->store, piece->unit, error) : NULL;
  const char *job = jobs ? strstr(jobs, "\n \"") : NULL;
  g_auto(GStrv) words = NULL;
  if (!jobs || !g_shell_parse_argv(job ? job : "", NULL, &words, error))
    return NULL;
  read_job(tools, words);
  return g_steal_pointer(&tools);
}

void tools_free(Tools *tools) {
  g_free(tools->plugin);
  g_free(tools->pipeline);
  g_free(tools->opt_flags);
  g_free(tools->llc_flags);
  g_free(tools->jitlink_flags);
  g_free(tools);
}

const char *tools_program(const Tools *tools, const char *name) {
  g_autofree char *path = g_build_filename(tools->compiler->folder, name, NULL);
  g_autofree char *quoted = shell_join((char *[]){path, NULL});
  return g_intern_string(quoted);
}

char *tools_opt(const Tools *tools, const char *passes) {
  GString *command = g_string_new(tools_program(tools, "opt"));
  g_autofree char *option = g_strconcat("-passes=", passes, NULL);
  append_word(command, "-load-pass-plugin");
  append_word(command, tools->plugin);
  append_word(command, option);
  return g_string_free(command, FALSE);
}

bool run_shell(const char *directory, char **output, GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *command = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  /* A candidate may well crash, which needs neither a core file nor a stack trace. */
  g_autofree char *limited = g_strconcat("ulimit -c 0; ulimit -t " PROCESSOR_SECONDS
                                         "; export LLVM_DISABLE_SYMBOLIZATION=1; ",
                                         command, NULL);
  return run_tool((char *[]){"/bin/sh", "-c", limited, NULL}, directory, output, NULL, error);
}

Way way_of_compiler(const Tools *tools) {
  return (Way){tools, .passes = tools->pipeline, .optimizes = true};
}

static void append_tool(GString *command, const Way *way, const Spelling *spelling,
                        const char *name) {
  g_string_append_printf(command, "%s%s%s", command->len ? " | " : "",
                         spelling->folder ? spelling->folder : "",
                         spelling->folder ? name : tools_program(way->tools, name));
}

/* The first tool reads the module. */
static void append_input(GString *command, const char **module) {
  if (*module)
    g_string_append_printf(command, " %s", g_steal_pointer(module));
}

static void append_llc(GString *command, const Way *way, const Spelling *spelling) {
  const Tools *tools = way->tools;
  append_tool(command, way, spelling, "llc");
  g_string_append_printf(command, " -O%d%s%s -relocation-model=pic",
                         way->optimizes ? tools->back_end_level : 0,
                         !way->optimizes                     ? " -fp-contract=off"
                         : tools->fuses && !way->never_fuses ? " -fp-contract=fast"
                                                             : "",
                         way->optimizes ? tools->llc_flags : "");
}

char *way_compile_command(const Way *way, const Spelling *spelling) {
  GString *command = g_string_new(NULL);
  const char *module = spelling->module;
  if (spelling->first_passes) {
    g_autofree char *passes =
        g_strconcat(spelling->first_passes, way->passes ? "," : NULL, way->passes, NULL);
    g_autofree char *opt = tools_opt(way->tools, passes);
    g_string_append(command, opt);
  } else if (way->passes) {
    append_tool(command, way, spelling, "opt");
    g_autofree char *passes = shell_join((char *[]){(char *)way->passes, NULL});
    g_string_append_printf(command, " -passes=%s", passes);
  }
  if (spelling->first_passes || way->passes) {
    g_string_append(command, way->passes ? way->tools->opt_flags : "");
    append_input(command, &module);
  }
  if (way->strips) {
    g_string_append(command, command->len ? " -S | " STRIP_FLAGS : STRIP_FLAGS);
    append_input(command, &module);
  }
  append_llc(command, way, spelling);
  append_input(command, &module);
  if (way->skipped) {
    g_string_append_printf(command, " -stop-before=%s -o -", way->skipped);
    append_llc(command, way, spelling);
    g_string_append_printf(command, " -x mir -start-after=%s", way->skipped);
  }
  g_string_append_printf(command, " -filetype=obj -o %s", spelling->object);
  return g_string_free(command, FALSE);
}

char *way_run_command(const Way *way, const Spelling *spelling) {
  GString *command = g_string_new(NULL);
  append_tool(command, way, spelling, "llvm-jitlink");
  g_string_append_printf(command, "%s %s%s", way->tools->jitlink_flags, spelling->object,
                         way->runs_twin ? " -args main strict" : "");
  return g_string_free(command, FALSE);
}
