#include "reduce/lit_folder.h"

#include "records/record.h"
#include "support/files.h"
#include "support/style.h"

#include <errno.h>
#include <sys/stat.h>

#define REAL_FOLDER "unreduced"
enum { LONGEST_FILE_NAME = 60 };

bool lit_folder_check(const char *folder, GError **error) {
  struct stat status;
  if (lstat(folder, &status) != 0)
    return errno == ENOENT || fail_with_errno(error, "cannot use %s", folder);
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  return (entries && !g_dir_read_name(entries)) ||
         fail(error, "%s exists, and is not an empty folder; choose another --to", folder);
}

static bool write_new(const char *folder, const char *name, const char *text, GError **error) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  FILE *file = make_directory(folder, error) ? fopen(path, "wxe") : NULL;
  bool written = file && fputs(text, file) >= 0;
  return ((!file || fclose(file) == 0) && written) ||
         (!*error && fail_with_errno(error, "cannot write %s", path));
}

/* What the two results are called. */
static const char *label_of(const Witness *witness, int way) {
  if (witness->ways[GOOD].skipped)
    return way == GOOD ? "without" : "with";
  if (way == GOOD)
    return witness->good_is_strict ? "strict" : side_names[BASELINE];
  return witness->good_is_strict ? "compiled" : side_names[CANDIDATE];
}

static char *describe_fault(const Reduction *reduction, const Witness *witness) {
  const Subject *subject = &reduction->subject;
  BmoaMechanisms library = subject->mechanisms & BMOA_ONLY(BMOA_VECTOR_LIBRARY);
  g_autoptr(json_t) names =
      mechanisms_to_json(witness->has_twin ? subject->mechanisms : witness->switches | library);
  g_autofree char *mechanisms = list_in_words(names, NULL, BMOA_MECHANISM_COUNT);
  const char *pass =
      witness->has_twin && !witness->ways[BAD].passes ? "the front end" : witness->pass;
  return g_strdup_printf("%s in '%s' of %s%s%s", mechanisms, subject->function, subject->file,
                         pass ? ", by " : "", pass ? pass : "");
}

static GStrv describe_results(const Test *test) {
  GStrv lines = g_new0(char *, WAY_COUNT + 2);
  for (int way = 0; way < WAY_COUNT; way++)
    lines[way] =
        g_strdup_printf("  %-9s %s", label_of(test->witness, way), test->witness->results[way]);
  lines[WAY_COUNT] =
      g_strdup_printf("  reference %s", test->reference ? test->reference : "unknown");
  return lines;
}

/* A name must neither end the comment, nor pass for a directive of lit or FileCheck. */
static G_GNUC_PRINTF(2, 3) void add_comment(GString *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdelimit(g_strdup_vprintf(format, arguments), "\n\r", ' ');
  va_end(arguments);
  g_autoptr(GRegex) directive =
      g_regex_new("(?<=[A-Z}])(?=:)|(?<=END)(?=\\.)", G_REGEX_RAW, 0, NULL);
  g_autofree char *harmless = g_regex_replace_literal(directive, line, -1, 0, " ", 0, NULL);
  g_string_append_printf(text, "; %s\n", harmless);
}

static void add_run_line(GString *text, const char *command) {
  g_autoptr(GString) line = g_string_new(command);
  g_string_replace(line, "%", "%%", 0);
  g_string_replace(line, "\001", "%", 0);
  g_string_append_printf(text, "; RUN: %s\n", line->str);
}

/* The bad way's tools are found in the PATH, and another compiler's by their folder. */
static void add_directives(GString *text, const Witness *witness, int way) {
  const Tools *tools = witness->ways[way].tools;
  bool is_own = g_str_equal(tools->compiler->folder, witness->ways[BAD].tools->compiler->folder);
  Spelling spelling = {"\001s", "\001t.o", NULL, is_own ? "" : NULL};
  g_autofree char *prefix =
      way == BAD ? g_strdup("CHECK") : g_ascii_strup(label_of(witness, way), -1);
  g_autofree char *compile = way_compile_command(&witness->ways[way], &spelling);
  g_autofree char *run = way_run_command(&witness->ways[way], &spelling);
  g_autofree char *check = g_strconcat(run, " | FileCheck --match-full-lines \001s",
                                       way == BAD ? NULL : " --check-prefix=", prefix, NULL);
  add_run_line(text, compile);
  add_run_line(text, check);
  g_string_append_printf(text, "; %s: %s\n", prefix, witness->results[way]);
}

static char *text_of_test(const Reduction *reduction, const Test *test) {
  const Witness *witness = test->witness;
  GString *text = g_string_new(NULL);
  g_autofree char *fault = describe_fault(reduction, witness);
  add_comment(text, "%s.", fault);
  add_comment(text, "%s %s.", test == &reduction->real ? "This is" : "Reduced from", test->part);
  const Compiler *good = witness->ways[GOOD].tools->compiler;
  const Compiler *bad = witness->ways[BAD].tools->compiler;
  add_comment(text, "%s%s%s", bad->version, good == bad ? "" : ", against ",
              good == bad ? "" : good->version);
  g_auto(GStrv) results = describe_results(test);
  for (char **line = results; *line; line++)
    add_comment(text, "%s", *line);
  for (int way = 0; way < WAY_COUNT; way++) {
    g_string_append_c(text, '\n');
    add_directives(text, witness, way);
  }
  g_string_append_printf(text, "\n%s", witness->test);
  return g_string_free(text, FALSE);
}

static char *text_of_configuration(const char *name, const Tools *tools) {
  g_autofree char *folder = g_strescape(tools->compiler->folder, NULL);
  return g_strdup_printf(
      "# lit -Dtools=FOLDER runs the test with another LLVM's programs.\n"
      "import os\n"
      "import lit.formats\n\n"
      "config.name = \"%s\"\n"
      "config.test_format = lit.formats.ShTest()\n"
      "config.suffixes = [\".ll\"]\n"
      "tools = os.path.abspath(lit_config.params.get(\"tools\", os.fsdecode(b\"%s\")))\n"
      "config.environment[\"PATH\"] = tools + os.pathsep + os.environ[\"PATH\"]\n",
      name, folder);
}

static char *file_name_of(const Subject *subject) {
  char *name = g_strndup(subject->function, LONGEST_FILE_NAME);
  return g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

static unsigned count_lines(const char *text) {
  unsigned count = 0;
  for (; *text; text++)
    count += *text == '\n';
  return count;
}

bool lit_folder_write(const char *folder, const char *shown, const Reduction *reduction,
                      FILE *stream, GError **error) {
  g_autofree char *name = file_name_of(&reduction->subject);
  g_autofree char *file = g_strconcat(name, ".ll", NULL);
  g_autofree char *real_folder = g_build_filename(folder, REAL_FOLDER, NULL);
  const Tools *tools = reduction->reduced.witness->ways[BAD].tools;
  const Tools *real_tools = reduction->real.witness->ways[BAD].tools;
  g_autofree char *configuration = text_of_configuration("reduced", tools);
  g_autofree char *real_configuration = text_of_configuration(REAL_FOLDER, real_tools);
  g_autofree char *reduced = text_of_test(reduction, &reduction->reduced);
  g_autofree char *real = text_of_test(reduction, &reduction->real);
  if (!lit_folder_check(folder, error) || !write_new(folder, file, reduced, error) ||
      !write_new(folder, "lit.cfg", configuration, error) ||
      !write_new(real_folder, file, real, error) ||
      !write_new(real_folder, "lit.cfg", real_configuration, error))
    return false;

  g_autofree char *path = g_build_filename(shown, file, NULL);
  g_autofree char *real_path = g_build_filename(shown, REAL_FOLDER, file, NULL);
  g_autofree char *fault = describe_fault(reduction, reduction->reduced.witness);
  styled(stream, STYLE_BOLD, "%s\n", fault);
  const Test *tests[] = {&reduction->reduced, &reduction->real};
  for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
    styled(stream, STYLE_PLAIN, "%s: %u lines of IR, from %s\n", i ? real_path : path,
           count_lines(tests[i]->witness->test), tests[i]->part);
    g_auto(GStrv) results = describe_results(tests[i]);
    for (char **line = results; *line; line++)
      styled(stream, STYLE_PLAIN, "%s\n", *line);
  }
  return true;
}
