/* `bmoa doctor` tries each compiler on a real analysis, so that whatever would stop a user's
 * analysis stops this one too. */
#include "capture/compiler.h"
#include "capture/paths.h"
#include "cli/commands.h"
#include "support/files.h"
#include "support/install.h"
#include "support/parallel.h"
#include "support/process.h"
#include "variants/flags.h"

#include <stdio.h>

/* Reassociation turns the 0 that these print into 1, an improvement. Saying so takes the plugin,
 * the runtime, MPFR and the disassembler. */
static const char c_probe[] = "#include <stdio.h>\n"
                              "volatile double huge = 1e30, one = 1;\n"
                              "int main(void) {\n"
                              "  double big = huge;\n"
                              "  printf(\"%g\\n\", (big + one) - big);\n"
                              "}\n";
static const char fortran_probe[] = "real(8), volatile :: huge = 1d30, one = 1\n"
                                    "real(8) :: big, total\n"
                                    "big = huge\n"
                                    "total = big + one\n"
                                    "print *, total - big\n"
                                    "end\n";

typedef struct {
  const Compiler *compiler;
  char *name;
  bool is_cross; /* for AArch64, under emulation */
  char *problem; /* NULL if it works */
} Trial;

static void trial_clear(gpointer data) {
  Trial *trial = data;
  g_free(trial->name);
  g_free(trial->problem);
}

static bool analyse_probe(const Trial *trial, const char *folder, GError **error) {
  bool is_fortran = trial->compiler->is_for_fortran;
  const char *name = is_fortran ? "probe.f90" : "probe.c";
  g_autofree char *source = g_build_filename(folder, name, NULL);
  g_autofree char *bmoa = install_path("bin/bmoa");
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  /* The probe deviates, so explain exits with 1. */
  g_strv_builder_add_many(words, "sh", "-c", "\"$0\" \"$@\" || test $? = 1", bmoa, "explain",
                          "--json", "--depth=mechanism", "--reference=mpfr", "--",
                          trial->compiler->path, "-O2", "-ffast-math", name,
                          trial->is_cross ? "--target=aarch64-linux-gnu" : NULL, NULL);
  g_auto(GStrv) command = g_strv_builder_end(words);
  g_autofree char *output = NULL;
  if (!write_text(source, is_fortran ? fortran_probe : c_probe, error) ||
      !run_tool(command, folder, &output, NULL, error))
    return false;
  g_autoptr(json_t) answer = json_loads(output, 0, NULL);
  if (json_get_text(answer, "no_reference"))
    return fail(error, "it gets no verdicts: %s", json_get_text(answer, "no_reference"));
  return (g_strcmp0(json_get_text(answer, "mechanism"), "reassociation") == 0 &&
          g_strcmp0(json_get_text(answer, "outcome"), "improvement") == 0) ||
         fail(error, "a trial analysis gave a wrong answer:\n%s", output);
}

/* What can be told without trying, with the way out. */
static char *known_problem(const Trial *trial) {
  g_autofree char *objdump = g_find_program_in_path(BMOA_OBJDUMP);
  if (!objdump)
    return g_strdup("needs " BMOA_OBJDUMP ": install the llvm package of that version");
  if (!trial->is_cross)
    return NULL;
  g_autoptr(GError) missing = NULL;
  g_autofree char *runtime = install_runtime("aarch64", ".", &missing);
  g_autofree char *qemu = g_find_program_in_path("qemu-aarch64");
  if (!runtime)
    return g_strdup(missing->message);
  return qemu ? NULL : g_strdup("needs an emulator: install qemu-user");
}

static bool try_compiler(unsigned index, void *trials, GError **error) {
  Trial *trial = &g_array_index((GArray *)trials, Trial, index);
  trial->problem = known_problem(trial);
  if (trial->problem)
    return true;
  g_autofree char *folder = g_dir_make_tmp("bmoa-doctor-XXXXXX", error);
  if (!folder)
    return false;
  g_autoptr(GError) problem = NULL;
  if (!analyse_probe(trial, folder, &problem))
    trial->problem = g_strdup(problem->message);
  return remove_tree(folder, error);
}

static GPtrArray *compiler_names_on_path(void) {
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GRegex) pattern =
      g_regex_new("^(clang|flang|gcc|gfortran)(-[0-9]+)?$|^flang-new-19$", G_REGEX_RAW, 0, NULL);
  g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", 0);
  for (char **folder = folders; *folder; folder++) {
    g_autoptr(GDir) directory = g_dir_open(*folder, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));)
      if (g_regex_match(pattern, name, 0, NULL))
        g_ptr_array_add(names, g_strdup(name));
  }
  g_ptr_array_sort(names, compare_texts);
  return names;
}

static void add_compilers_on_path(GArray *trials) {
  g_autoptr(GPtrArray) names = compiler_names_on_path();
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  /* Backwards, so that of several names for one program the one with a version stays. */
  for (guint i = names->len; i-- > 0;) {
    const Compiler *compiler = compiler_find(names->pdata[i], NULL, NULL);
    if (compiler && g_hash_table_add(seen, path_resolve(compiler->path, NULL)))
      g_array_prepend_val(trials, ((Trial){compiler, g_strdup(names->pdata[i]), false, NULL}));
  }
  const Compiler *clang = compiler_find(BMOA_CLANG, NULL, NULL);
  if (clang && strcmp(clang->processor, "aarch64") != 0)
    g_array_append_val(trials, ((Trial){clang, g_strdup(BMOA_CLANG " for AArch64"), true, NULL}));
}

static bool add_named_compilers(GArray *trials, char *const *names, GError **error) {
  for (; *names; names++) {
    const Compiler *compiler = compiler_find(*names, NULL, error);
    if (!compiler)
      return false;
    g_array_append_val(trials, ((Trial){compiler, g_strdup(*names), false, NULL}));
  }
  return true;
}

/* Returns how many work. */
static guint print_trials(const GArray *trials) {
  g_autofree char *prefix = install_path(".");
  printf("bmoa " BMOA_VERSION " in %s\n\n", prefix);
  guint usable = 0;
  for (guint i = 0; i < trials->len; i++) {
    const Trial *trial = &g_array_index(trials, Trial, i);
    printf("%-5s%s: %s\n", trial->problem ? "no" : "ok", trial->name, trial->compiler->version);
    g_auto(GStrv) lines = g_strsplit(trial->problem ? trial->problem : "", "\n", 0);
    for (char **line = lines; *line; line++)
      printf("       %s\n", *line);
    g_autoptr(GError) reason = NULL;
    if (!compiler_could_have_plugin(trial->compiler))
      printf("       it is switched by flags: the plugin needs LLVM %d or later\n", OLDEST_LLVM);
    else if (!compiler_takes_plugin(trial->compiler, &reason))
      printf("       it is switched by flags: %s\n", reason->message);
    usable += !trial->problem;
  }
  return usable;
}

int command_doctor(int argc, char **argv, GError **error) {
  g_auto(GStrv) names = NULL;
  const GOptionEntry entries[] = {
      OPTION_TEXTS("cc", &names, "COMPILER", "Try this compiler (default: all on the PATH)"),
      G_OPTION_ENTRY_NULL};
  if (!parse_options(&argc, &argv, entries, "",
                     "Runs a small analysis with each compiler, and says what is missing.",
                     "bmoa doctor --cc clang-19", error) ||
      (argc > 1 && !fail(error, "unexpected argument '%s'", argv[1])))
    return STATUS_TROUBLE;

  g_autoptr(GArray) trials = g_array_new(FALSE, FALSE, sizeof(Trial));
  g_array_set_clear_func(trials, trial_clear);
  if (!names)
    add_compilers_on_path(trials);
  if ((names && !add_named_compilers(trials, names, error)) ||
      !parallel_for(trials->len, try_compiler, trials, error))
    return STATUS_TROUBLE;
  guint usable = print_trials(trials);
  fflush(stdout);
  if (names ? usable == trials->len : usable > 0)
    return STATUS_SAME;
  fail(error,
       names ? "not every compiler is usable" : "no usable compiler; BMOA needs " BMOA_CLANG);
  return STATUS_TROUBLE;
}
