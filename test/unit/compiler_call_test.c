#include "unit.h"

#include "capture/call.h"
#include "capture/tools.h"
#include "capture/words.h"
#include "support/files.h"
#include "support/process.h"

static char *folder;

static void put(const char *name, const char *text) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  assert_true(write_text(path, text, NULL));
}

static Build *read_call(const char *command, GError **error) {
  g_auto(GStrv) argv = g_strsplit(command, " ", 0);
  return build_from_compiler_call(argv, folder, error);
}

static void assert_words(char *const *words, const char *expected) {
  g_autofree char *line = shell_join(words);
  assert_string_equal(line, expected);
}

static void assert_flags(const char *command, const char *expected) {
  g_autoptr(Build) build = read_call(command, NULL);
  assert_non_null(build);
  assert_int_equal(build->units->len, 1);
  assert_words(((Unit *)build->units->pdata[0])->flags, expected);
}

/* Units appear as [SOURCE]. */
static void assert_link(const char *command, const char *expected) {
  g_autoptr(Build) build = read_call(command, NULL);
  assert_int_equal(build->products->len, 1);
  const Product *product = build->products->pdata[0];
  g_autoptr(GString) line = g_string_new(strrchr(product->path, '/') + 1);
  for (unsigned i = 0; i < product->arguments->len; i++) {
    Argument argument = g_array_index(product->arguments, Argument, i);
    g_string_append_printf(line, argument.unit ? " [%s]" : " %s",
                           argument.unit ? argument.unit->source : argument.text);
  }
  assert_string_equal(line->str, expected);
}

static void assert_refused(const char *command, const char *reason) {
  g_autoptr(GError) error = NULL;
  assert_null(read_call(command, &error));
  assert_non_null(strstr(error->message, reason));
}

static void knows_compilers_by_name(void **state G_GNUC_UNUSED) {
  const char *compilers[] = {"cc", "/x/clang++-22", "flang-new-19", "clang-22.1",
                             "arm-none-eabi-g++"};
  const char *others[] = {"mpicc", "clang-tidy-22", "gcc-ar-12", "/gcc/make", "cc1", "22", ""};
  for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++)
    assert_true(tool_is_compiler(compilers[i]));
  for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
    assert_false(tool_is_compiler(others[i]));
}

static void identifies_compilers_once(void **state G_GNUC_UNUSED) {
  const Compiler *gcc = compiler_find("gcc", NULL, NULL);
  assert_int_equal(gcc->family, COMPILER_GCC);
  assert_true(gcc->major >= 12);
  assert_ptr_equal(gcc, compiler_find("gcc", folder, NULL));
  const Compiler *clang = compiler_find("clang++-22", NULL, NULL);
  assert_int_equal(clang->family, COMPILER_CLANG);
  assert_int_equal(clang->major, 22);
  assert_true(g_str_has_suffix(clang->path, "/clang++-22"));
  assert_string_equal(clang->processor, gcc->processor);
  assert_string_not_equal(clang->identity, gcc->identity);
  g_autofree char *cross =
      compiler_target_processor(clang, (char *[]){"-target", "arm64-linux", NULL});
  assert_string_equal(cross, "aarch64");
}

static void keeps_only_what_a_compile_needs(void **state G_GNUC_UNUSED) {
  assert_flags("gcc -O2 -MD -MT a.o -MF a.d -o a.o -c a.c -ffast-math", "-O2 -ffast-math");
  assert_flags("gcc -I b.c -include c.c -DX=1 a.c -lm -L x -Wl,-z,now -static -Wp,-MD,a.d",
               "-I b.c -include c.c -DX=1 -static");
  assert_flags("ccache clang-22 -Xclang -o -mllvm -x -c a.c -save-temps=obj",
               "-Xclang -o -mllvm -x");
  assert_flags("flang-22 -J mods -module-dir more -c a.F90", "-Imods -Imore");
  assert_flags("gcc -x c++ a.txt -x none b.o", "-x c++");
  assert_flags("clang-22 -Xclang -include-pch -Xclang a.pch -Xclang -include -Xclang a.h -c a.c",
               "-Xclang -include -Xclang a.h");
}

static void asks_which_options_take_the_next_word(void **state G_GNUC_UNUSED) {
  assert_flags("clang-22 --rtlib libgcc -ffast-math a.c", "--rtlib libgcc -ffast-math");
  assert_flags("clang-22 -iframework b.c --imacros c.c -c a.c", "-iframework b.c --imacros c.c");
  assert_flags("clang-22 -ferror-limit=1 -O2 a.c -imacros b.c", "-ferror-limit=1 -O2 -imacros b.c");
  assert_flags("clang-22 -fcolor-diagnostics -g -c -- a.c", "-fcolor-diagnostics -g");
  assert_flags("flang-22 -mmlir -c -O2 a.f90", "-mmlir -c -O2");
  assert_flags("gcc -specs b.c -O2 --imacros c.c -g a.c", "-specs b.c -O2 --imacros c.c -g");
  assert_flags("gcc -fdiagnostics-color=always -O3 a.c -iquote b.c",
               "-fdiagnostics-color=always -O3 -iquote b.c");
  assert_flags("gfortran -fintrinsic-modules-path b.f90 -cpp a.f90",
               "-fintrinsic-modules-path b.f90 -cpp");
  put("liby.so", "");
  assert_link("gcc a.c -Wl,--audit,liby.so,--as-needed,liby.so",
              "a.out [a.c] -Wl,--audit -Wl,liby.so -Wl,--as-needed liby.so");
}

static void keeps_the_order_of_a_link(void **state G_GNUC_UNUSED) {
  put("libx.a", "");
  assert_link("gcc -O2 a.c b.s c.o -l m d.cpp -oprog -MD", "prog -O2 [a.c] b.s c.o -lm [d.cpp]");
  assert_link("gcc a.c -Wl,--whole-archive,libx.a,-Map -Wl,m.map -Xlinker -soname -Xlinker libx.a",
              "a.out [a.c] -Wl,--whole-archive libx.a -Wl,-soname -Wl,libx.a");
  assert_link("gcc -xassembler a.txt -xc b.txt -Xlinker --a=b,c",
              "a.out -x assembler a.txt -x none [b.txt] -Xlinker --a=b,c");
}

static void reads_response_files(void **state G_GNUC_UNUSED) {
  put("outer", "\xEF\xBB\xBF-O2\r\n\r\n@inner '-DB=b c'\r\n");
  put("inner", "-DA=\\\"#a\\\" \"a b.c\"");
  assert_flags("gcc -c @outer", "-O2 '-DA=\"#a\"' '-DB=b c'");
}

static void any_words_survive_a_response_file(void **state G_GNUC_UNUSED) {
  static const char alphabet[] = "a \t\n'\"\\#$\xC3\xA9";
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  for (int round = 0; round < 200; round++) {
    char word[8] = "w";
    g_autoptr(GString) text = g_string_new("w");
    for (size_t i = 1; i < sizeof word - 1; i++) {
      word[i] = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
      const char *form = strchr("\\\"", word[i]) || g_rand_boolean(random) ? "\\%c" : "\"%c\"";
      g_string_append_printf(text, form, word[i]);
    }
    put("words", text->str);
    g_auto(GStrv) words = words_expand((char *[]){"@words", NULL}, folder, NULL);
    assert_true(g_strv_equal((const char *const *)words, (const char *[]){word, NULL}));
  }
}

static void folds_the_environment_into_flags(void **state G_GNUC_UNUSED) {
  char *environment[] = {"CCC_OVERRIDE_OPTIONS=#^-DA +-ffast-math x-g X-I Os s/=on/=fast/",
                         "CPATH=a:", "C_INCLUDE_PATH=c", "CPLUS_INCLUDE_PATH=cxx", NULL};
  put("a.c", "");
  char *argv[] = {"clang++-22", "-O2", "-g", "-I", "x", "-ffp-contract=on", "-c", "a.c", NULL};
  g_autoptr(Call) call = call_parse(argv, folder, environment, NULL);
  g_auto(GStrv) flags = NULL;
  FOR_EACH_WORD (word, call)
    if (word->role == WORD_SOURCE)
      flags = call_unit_flags(call, word);
  assert_words(flags, "-D A -ffp-contract=fast -ffast-math -Os -I a -I . -isystem cxx");

  put("a.o", "");
  char *link[] = {"clang-22", "a.o", "-lstdc++", "-Wl,-z,now", "-o", "my prog", NULL};
  g_autoptr(Call) linked = call_parse(link, folder, environment, NULL);
  g_autoptr(GString) words = g_string_new(linked->output);
  FOR_EACH_WORD (word, linked)
    g_string_append_printf(words, " %s", word->text);
  assert_string_equal(words->str, "my prog -D A a.o -lstdc++ -Wl,-z -Wl,now -ffast-math -Os");
}

static void refuses_what_it_cannot_read(void **state G_GNUC_UNUSED) {
  put("loop", "@loop");
  assert_refused("gcc @loop", "includes itself");
  assert_refused("gcc a.c -o", "-o lacks its value");
  assert_refused("gcc -E a.c", "compiles nothing");
  assert_refused("no-such-cc a.c", "cannot find the compiler no-such-cc");
  assert_refused("ls a.c", "is not a compiler");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(knows_compilers_by_name),
      cmocka_unit_test(identifies_compilers_once),
      cmocka_unit_test(keeps_only_what_a_compile_needs),
      cmocka_unit_test(asks_which_options_take_the_next_word),
      cmocka_unit_test(keeps_the_order_of_a_link),
      cmocka_unit_test(reads_response_files),
      cmocka_unit_test(any_words_survive_a_response_file),
      cmocka_unit_test(folds_the_environment_into_flags),
      cmocka_unit_test(refuses_what_it_cannot_read),
  };
  folder = g_dir_make_tmp("bmoa-test-XXXXXX", NULL);
  int failures = cmocka_run_group_tests(tests, NULL, NULL);
  return remove_tree(folder, NULL) ? failures : 1;
}
