/* A stored object is used again exactly as long as the compiler would find the same again. */
#include "unit.h"

#include "support/files.h"
#include "support/process.h"
#include "variants/compile.h"

#include <unistd.h>

static void shell(const char *script) {
  assert_true(run_tool((char *[]){"sh", "-ec", (char *)script, NULL}, NULL, NULL, NULL, NULL));
}

/* Compiles as a new call of BMOA would. Returns the object's digest, or NULL if it was stored. */
static char *compile(const char *compiler, const char *arguments) {
  g_autofree char *line = g_strjoin(" ", compiler, "-c", arguments, NULL);
  g_auto(GStrv) argv = g_strsplit(line, " ", 0);
  g_autoptr(Build) build = build_from_compiler_call(argv, NULL, NULL);
  g_autoptr(Store) store = store_open("store", NULL);
  g_autoptr(GError) error = NULL;
  const Object *object = compile_source(store, build->units->pdata[0], NULL, &error);
  assert_string_equal(error ? error->message : "", "");
  g_autoptr(json_t) cost = store_cost(store);
  return json_get_int(cost, "compiles") ? g_strdup(object->digest) : NULL;
}

static void assert_notices(const char *compiler, const char *arguments, const char *setup,
                           const char *change) {
  g_autofree char *folder = g_dir_make_tmp("bmoa test:\xFF-XXXXXX", NULL);
  assert_int_equal(chdir(folder), 0);
  g_setenv("CC", compiler, TRUE);
  shell(setup);
  g_autofree char *first = compile(compiler, arguments);
  assert_non_null(first);
  shell("touch unrelated.h $(find . -name store -prune -o -type f -print)");
  assert_null(compile(compiler, arguments));
  shell(change);
  g_autofree char *second = compile(compiler, arguments);
  assert_non_null(second);
  assert_string_not_equal(first, second);
  assert_int_equal(chdir("/"), 0);
  assert_true(remove_tree(folder, NULL));
}

static void follows_c(void **state) {
  const char *cc = *state;
  assert_notices(cc, "a.c", "printf '#if __has_include(\"b.h\")\\nint b;\\n#endif\\n' > a.c",
                 "touch b.h");
  assert_notices(cc, "-Ifirst -Isecond a.c",
                 "mkdir -p second/x; echo 'int b;' > second/x/b.h; echo '#include <x/b.h>' > a.c",
                 "mkdir -p first/x; echo 'int c;' > first/x/b.h");
  assert_notices(cc, "a.c", "echo 1 > data; printf %s 'asm(\".incbin \\\"data\\\"\");' > a.c",
                 "echo 2 > data");
  assert_notices(cc, "a.c",
                 "echo 'int b;' > b; echo 'int c;' > c; ln -s b l.h; echo '#include \"l.h\"' > a.c",
                 "ln -sf c l.h");
}

static void follows_files_of_flags(void **state G_GNUC_UNUSED) {
  assert_notices("clang-22", "--config ./outer a.c",
                 "echo @inner > outer; echo -DX=1 > inner; echo 'int x = X;' > a.c",
                 "echo -DX=2 > inner");
  assert_notices("gcc", "-specs specs a.c",
                 "printf '*cpp:\\n+ -DX=1\\n' > specs; echo 'int x = X;' > a.c",
                 "sed -i s/1/2/ specs");
}

static void follows_fortran(void **state) {
  const char *fc = *state;
  assert_notices(fc, "a.f90",
                 "printf \"include 'b.inc'\\nend\\n\" > a.f90; echo 'print *,1' > b.inc",
                 "echo 'print *,2' > b.inc");
  assert_notices(fc, "-Imods a.f90",
                 "printf 'use m\\nprint *,n\\nend\\n' > a.f90; mkdir mods;"
                 "printf 'module m\\nparameter(n=1)\\nend\\n' > m.f90; $CC -Jmods -c m.f90",
                 "sed -i s/n=1/n=2/ m.f90; $CC -Jmods -c m.f90");
}

static void follows_variables(void **state G_GNUC_UNUSED) {
  g_autofree char *folder = g_dir_make_tmp("bmoa-test-XXXXXX", NULL);
  assert_int_equal(chdir(folder), 0);
  shell("echo 'char date[] = __DATE__;' > a.c");
  g_setenv("SOURCE_DATE_EPOCH", "0", TRUE);
  g_autofree char *first = compile("gcc", "a.c");
  g_setenv("READ_BY_NO_COMPILER", "1", TRUE);
  assert_null(compile("gcc", "a.c"));
  g_setenv("SOURCE_DATE_EPOCH", "1000000", TRUE);
  g_autofree char *second = compile("gcc", "a.c");
  assert_string_not_equal(first, second);

  shell("for record in store/compile-inputs/*; do sed -i '$d' $record; done");
  g_autofree char *after_damage = compile("gcc", "a.c");
  assert_non_null(after_damage);
  assert_true(chdir("/") == 0 && remove_tree(folder, NULL));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(follows_c, "clang-22"),
      cmocka_unit_test_prestate(follows_c, "gcc"),
      cmocka_unit_test(follows_files_of_flags),
      cmocka_unit_test_prestate(follows_fortran, "flang-22"),
      cmocka_unit_test_prestate(follows_fortran, "gfortran"),
      cmocka_unit_test(follows_variables),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
