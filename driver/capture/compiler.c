#include "capture/compiler.h"

#include "capture/paths.h"
#include "capture/questions.h"
#include "capture/tools.h"
#include "support/files.h"
#include "support/install.h"

#include <stdint.h>
#include <sys/stat.h>

static char *runnable(const char *name, const char *directory) {
  g_autofree char *path = path_locate(name, directory);
  g_autofree char *real = path_resolve(path, NULL);
  bool usable = g_file_test(real, G_FILE_TEST_IS_REGULAR) &&
                g_file_test(real, G_FILE_TEST_IS_EXECUTABLE) && !tool_is_launcher(real);
  return usable ? g_steal_pointer(&path) : NULL;
}

char *compiler_locate(const char *name, const char *directory) {
  g_autofree char *real = path_resolve(name, directory);
  if (strchr(name, '/') && !tool_is_launcher(real))
    return runnable(name, directory);
  g_autofree char *file = g_path_get_basename(name);
  g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", 0);
  char *path = NULL;
  for (char **folder = folders; *folder && !path; folder++) {
    g_autofree char *candidate = g_build_filename(*folder, file, NULL);
    path = runnable(candidate, directory);
  }
  return path;
}

/* What the first group of `pattern` matches in `text`, or NULL. */
static char *find_text(const char *pattern, const char *text) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static void describe_file(GString *description, const char *path) {
  struct stat status;
  if (path && stat(path, &status) == 0)
    g_string_append_printf(description, "%s %jd %jd.%ld\n", path, (intmax_t)status.st_size,
                           (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

/* Most of a compiler may be in libraries, which the loader's `trace` names. */
static void describe_libraries(GString *description, const char *trace) {
  static const char marker[] = "calling init: ";
  g_autoptr(GRegex) of_llvm =
      g_regex_new("/lib(LLVM|MLIR|clang|flang)[^/]*$", G_REGEX_RAW, 0, NULL);
  g_auto(GStrv) lines = g_strsplit(trace, "\n", 0);
  for (char **line = lines; *line; line++) {
    const char *found = strstr(*line, marker);
    if (found && g_regex_match(of_llvm, found, 0, NULL))
      describe_file(description, found + strlen(marker));
  }
}

static char *ask(const char *path, const char *question) {
  g_auto(Reply) reply =
      compiler_ask((Question){.command = (char *[]){(char *)path, (char *)question, NULL}});
  return g_strdup(reply.succeeded ? g_strchomp(reply.output) : "");
}

/* Fills what differs between the families. `behind` is the program that does the work, which is
 * another than `path` for gcc and for wrappers. */
static bool read_family(Compiler *compiler, const char *banner, char **behind) {
  g_autofree char *major = find_text("[cf]lang(?:-new)? version (\\d+)", banner);
  g_autofree char *target = NULL;
  if (major) {
    bool is_flang = g_regex_match_simple("flang(-new)? version", banner, G_REGEX_RAW, 0);
    g_autofree char *folder = find_text("^InstalledDir: (.*)$", banner);
    compiler->family = is_flang ? COMPILER_FLANG : COMPILER_CLANG;
    compiler->is_for_fortran = is_flang;
    target = find_text("^Target: (.*)$", banner);
    *behind = folder ? g_build_filename(folder, is_flang ? "flang" : "clang", NULL) : NULL;
  } else if (strstr(banner, "Free Software Foundation")) {
    compiler->family = COMPILER_GCC;
    compiler->is_for_fortran = g_str_has_prefix(banner, "GNU Fortran");
    major = ask(compiler->path, "-dumpversion");
    target = ask(compiler->path, "-dumpmachine");
    *behind = ask(compiler->path, "-print-prog-name=cc1");
  }
  if (!target || !*target)
    return false;
  compiler->major = (int)g_ascii_strtoll(major, NULL, 10);
  compiler->processor = g_strndup(target, strcspn(target, "-"));
  return true;
}

/* Whether the plugin was built for the very LLVM that `program` is part of, and after it. */
static bool was_built_for(const char *plugin, const char *program) {
  g_autofree char *tools = install_llvm_tools(plugin);
  g_autofree char *real_tools = tools ? path_resolve(tools, NULL) : NULL;
  g_autofree char *real = path_resolve(program, NULL);
  struct stat of_plugin;
  struct stat of_program;
  return tools && path_is_within(real, real_tools) && stat(plugin, &of_plugin) == 0 &&
         stat(real, &of_program) == 0 && of_program.st_mtime < of_plugin.st_mtime;
}

/* Two builds of one major may differ in their assertions or by months of commits, so any other
 * than the plugin's own has to try it, with every symbol bound. */
static char *refusal_of(const Compiler *compiler, const char *behind) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add_many(words, "env", "LD_BIND_NOW=1", compiler->path, NULL);
  if (!compiler_add_plugin_flags(compiler, words, NULL))
    return NULL;
  g_autofree char *plugin = install_plugin(compiler->major, NULL);
  if (behind && was_built_for(plugin, behind))
    return NULL;
  bool is_clang = compiler->family == COMPILER_CLANG;
  g_strv_builder_add_many(words, "-w", "-O2", "-S", "-o", "-",
                          is_clang ? "-fno-crash-diagnostics" : NULL, NULL);
  g_auto(GStrv) command = g_strv_builder_end(words);
  g_auto(Reply) reply =
      compiler_ask((Question){command, .empty_input = is_clang ? "empty.c" : "empty.f90"});
  return reply.succeeded ? NULL : g_strndup(reply.messages, strcspn(reply.messages, "\n"));
}

static Compiler *identify(char *path, GError **error) {
  g_auto(Reply) reply =
      compiler_ask((Question){(char *[]){path, "--version", NULL}, .traces_loader = true});
  const char *banner = reply.output;
  g_autofree char *behind = NULL;
  Compiler compiler = {.path = path};
  if (!reply.succeeded || !read_family(&compiler, banner, &behind)) {
    fail(error,
         "%s is not a compiler that BMOA knows: its --version names none of clang, flang "
         "and gcc",
         path);
    return NULL;
  }
  g_autoptr(GString) description = g_string_new(banner);
  describe_file(description, path);
  describe_file(description, behind);
  describe_libraries(description, reply.messages);
  compiler.path = g_strdup(path);
  compiler.version = g_strndup(banner, strcspn(banner, "\n"));
  compiler.identity = digest_of_texts((char *[]){description->str, NULL});
  g_autofree char *program = path_resolve(behind ? behind : path, NULL);
  compiler.folder = g_path_get_dirname(program);
  compiler.refusal = refusal_of(&compiler, behind);
  return g_memdup2(&compiler, sizeof compiler);
}

const Compiler *compiler_find(const char *name, const char *directory, GError **error) {
  static GMutex mutex;
  static GHashTable *known; /* path -> Compiler */
  g_autofree char *path = compiler_locate(name, directory);
  if (!path) {
    fail(error, "cannot find the compiler %s", name);
    return NULL;
  }
  g_mutex_lock(&mutex);
  if (!known)
    known = g_hash_table_new(g_str_hash, g_str_equal);
  Compiler *compiler = g_hash_table_lookup(known, path);
  if (!compiler) {
    compiler = identify(path, error);
    if (compiler)
      g_hash_table_insert(known, compiler->path, compiler);
  }
  g_mutex_unlock(&mutex);
  return compiler;
}

char *compiler_tool(const Compiler *compiler, const char *name, GError **error) {
  g_autofree char *tool = g_build_filename(compiler->folder, name, NULL);
  if (g_file_test(tool, G_FILE_TEST_IS_EXECUTABLE))
    return g_steal_pointer(&tool);
  fail(error, "%s is missing from %s, which has the LLVM of %s; build or install it", name,
       compiler->folder, compiler->path);
  return NULL;
}

char *compiler_target_processor(const Compiler *compiler, char *const *flags) {
  const char *target = compiler->processor;
  const char *width = NULL;
  for (; *flags; flags++) {
    if (g_str_has_prefix(*flags, "--target="))
      target = *flags + strlen("--target=");
    else if (g_str_equal(*flags, "-target") && flags[1])
      target = *++flags;
    else if (g_str_equal(*flags, "-m32") || g_str_equal(*flags, "-m64"))
      width = *flags;
  }
  g_autofree char *processor = g_strndup(target, strcspn(target, "-"));
  if (g_str_equal(processor, "x86_64") || g_str_equal(processor, "amd64"))
    return g_strdup(g_strcmp0(width, "-m32") == 0 ? "i386" : "x86_64");
  if (g_pattern_match_simple("i?86", processor))
    return g_strdup(g_strcmp0(width, "-m64") == 0 ? "x86_64" : "i386");
  return g_strdup(g_str_equal(processor, "arm64") ? "aarch64" : processor);
}

bool compiler_could_have_plugin(const Compiler *compiler) {
  return compiler->family != COMPILER_GCC && compiler->major >= OLDEST_LLVM;
}

bool compiler_add_plugin_flags(const Compiler *compiler, GStrvBuilder *flags, GError **error) {
  if (compiler->family == COMPILER_GCC)
    return fail(error, "%s is gcc, which cannot load the plugin: build with clang or flang",
                compiler->path);
  if (!compiler_could_have_plugin(compiler))
    return fail(error, "%s has LLVM %d, and the plugin needs %d or later", compiler->path,
                compiler->major, OLDEST_LLVM);
  g_autofree char *plugin = install_plugin(compiler->major, error);
  if (!plugin) {
    g_prefix_error(error, "%s has no plugin: ", compiler->path);
    return false;
  }
  if (compiler->refusal)
    return fail(error, "%s does not load the plugin: %s", compiler->path, compiler->refusal);
  g_autofree char *early = g_strconcat("-fplugin=", plugin, NULL);
  g_autofree char *passes = g_strconcat("-fpass-plugin=", plugin, NULL);
  if (compiler->family == COMPILER_FLANG)
    g_strv_builder_add_many(flags, "-Xflang", "-load", "-Xflang", plugin, NULL);
  else
    g_strv_builder_add(flags, early);
  g_strv_builder_add_many(flags, passes, "-Rpass=bmoa-locations", NULL);
  return true;
}

json_t *compiler_to_json(const Compiler *compiler) {
  return json_pack("{so so ss}", "path", json_text(compiler->path), "version",
                   json_text(compiler->version), "identity", compiler->identity);
}
