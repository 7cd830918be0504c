/* Watches small builds, written as shell commands, each in a folder of its own. */
#include "unit.h"

#include "capture/binary.h"
#include "capture/build.h"
#include "support/files.h"
#include "support/process.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAKEFILE                                                                                   \
  "prog: main.o libf.a; gcc -o $@ $^\n"                                                            \
  "libf.a: f.o; ar rc $@ $^\n"                                                                     \
  "%.o: %.c; gcc $(OPT) -c $<\n"                                                                   \
  "other: main.c g.c; gcc -o $@ $^\n"                                                              \
  "clean:; rm -f prog *.o *.a\n"
#define MAKEFILE_BUILD "libf.a: [f.c]; prog: [main.c] <libf.a>"

static void shell(const char *script) {
  assert_true(run_tool((char *[]){"sh", "-ec", (char *)script, NULL}, NULL, NULL, NULL, NULL));
}

static int enter_folder(void **state) {
  *state = g_dir_make_tmp("bmoa test 'é\xFF-XXXXXX", NULL);
  return chdir(*state) != 0 ||
         !write_text("main.c", "int f(); int main() { return f(); }\n", NULL) ||
         !write_text("f.c", "int f() { return 0; }\n", NULL) ||
         !write_text("g.c", "int f() { return 1; }\n", NULL) ||
         !write_text("Makefile", MAKEFILE, NULL);
}

static int leave_folder(void **state) {
  g_autofree char *folder = *state;
  return chdir("/") != 0 || !remove_tree(folder, NULL);
}

static Build *capture(const char *script, GError **error) {
  return build_capture((char *[]){"sh", "-ec", (char *)script, NULL}, ".state", error);
}

static const char *name_of(const char *path) {
  return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* PRODUCT: [SOURCE FLAGS] <PRODUCT> TEXT; ... */
static char *describe(const Build *build) {
  GString *text = g_string_new(NULL);
  size_t root = strlen(build->root) + 1;
  for (guint i = 0; i < build->products->len; i++) {
    const Product *product = build->products->pdata[i];
    g_string_append_printf(text, "%s%s:", i ? "; " : "", product->path + root);
    for (guint j = 0; j < product->arguments->len; j++) {
      Argument argument = g_array_index(product->arguments, Argument, j);
      g_autofree char *flags = argument.unit ? shell_join(argument.unit->flags) : NULL;
      if (argument.unit)
        g_string_append_printf(text, " [%s%s%s]", name_of(argument.unit->source), *flags ? " " : "",
                               flags);
      else if (argument.product)
        g_string_append_printf(text, " <%s>", argument.product->path + root);
      else
        g_string_append_printf(text, " %s",
                               *argument.text == '/' ? name_of(argument.text) : argument.text);
    }
  }
  return g_string_free(text, FALSE);
}

static void assert_build(const char *script, const char *expected) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Build) build = capture(script, &error);
  g_autofree char *text = build ? describe(build) : g_strdup(error->message);
  assert_string_equal(text, expected);
}

static void assert_refused(const char *script, const char *pattern) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Build) build = capture(script, &error);
  assert_null(build);
  if (!g_pattern_match_simple(pattern, error->message))
    assert_string_equal(error->message, pattern);
}

static void remembers_a_built_tree(void **state G_GNUC_UNUSED) {
  assert_build("make -j2", MAKEFILE_BUILD);
  assert_build("make", MAKEFILE_BUILD);
  assert_build("echo 'int g;' >> f.c; rm f.o; make", MAKEFILE_BUILD);
  assert_build("make other", "other: [main.c] [g.c]; " MAKEFILE_BUILD);
}

static void forgets_what_is_gone_or_outdated(void **state G_GNUC_UNUSED) {
  assert_build("make prog other", "other: [main.c] [g.c]; " MAKEFILE_BUILD);
  shell("echo 'int g;' >> g.c");
  assert_build("make", MAKEFILE_BUILD);
  shell("rm other; make clean; sed -i 's/$(OPT)/-O1/' Makefile");
  assert_build("make", "libf.a: [f.c -O1]; prog: [main.c -O1] <libf.a>");
  shell("echo 'int g;' >> f.c; touch -d 2001-01-01 f.c");
  assert_refused("make", "*/prog is older than its sources*make clean*");
  assert_refused("rm prog; make", "*/f.c has changed*make clean*");
}

static void refuses_a_tree_built_unwatched(void **state G_GNUC_UNUSED) {
  shell("make");
  assert_refused("make", "*linked no program*make clean*");
  shell("rm main.o");
  assert_refused("make", "*/libf.a(f.o) was built before BMOA watched*make clean*");
  assert_refused("make", "*/libf.a(f.o) was built before BMOA watched*");
  shell("make clean");
  assert_build("make", MAKEFILE_BUILD);
  assert_build("make other", "other: [main.c] [g.c]; " MAKEFILE_BUILD);
  shell("make clean; make OPT=-O2");
  assert_refused("make", "*/prog was built before BMOA watched*");
}

static void refuses_settings_that_rebuilt_nothing(void **state G_GNUC_UNUSED) {
  assert_build("make OPT=-O1", "libf.a: [f.c -O1]; prog: [main.c -O1] <libf.a>");
  assert_refused("make OPT=-O2", "*other settings*then:*-O1*now:*-O2*make clean*");
}

static void refuses_a_partly_built_configured_tree(void **state G_GNUC_UNUSED) {
  shell("touch config.status; make other");
  assert_refused("make other prog", "*/other was built before BMOA watched*");
  shell("make clean");
  assert_build("make", MAKEFILE_BUILD);
}

static void keeps_the_builds_of_one_tree_apart(void **state G_GNUC_UNUSED) {
  assert_build("make other OPT=1", "other: [main.c] [g.c]");
  assert_build("make", MAKEFILE_BUILD);
  assert_build("make other OPT=1", "other: [main.c] [g.c]");
  shell("make clean; rm other; mkdir a b; touch a/CMakeCache.txt b/CMakeCache.txt;"
        "echo 'x:; gcc ../main.c ../f.c -o x' | tee a/Makefile b/Makefile");
  for (const char *folder = "aba"; *folder; folder++) {
    char name[] = {*folder, '\0'};
    g_autoptr(Build) build = build_capture((char *[]){"make", "-C", name, NULL}, ".state", NULL);
    g_autofree char *text = describe(build);
    assert_int_equal(*text, *folder);
    assert_string_equal(text + 1, "/x: [main.c] [f.c]");
  }
}

static void accepts_what_outlasts_cleaning(void **state G_GNUC_UNUSED) {
  shell("gcc -c f.c; ar rc libvendor.a f.o; rm f.o");
  assert_refused("gcc main.c -L. -lvendor", "*libvendor.a(f.o) was built before*");
  shell("rm a.out");
  assert_build("gcc main.c -L. -lvendor", "a.out: [main.c] -L. -lvendor");
}

static void follows_files_that_move(void **state G_GNUC_UNUSED) {
  assert_build("gcc -c f.c -o t.o; mv t.o f.o; gcc -O1 -c main.c -o t.o; cp t.o m.o; rm t.o;"
               "gcc m.o f.o; mv a.out one; mkdir bin; cp one bin/two;"
               "gcc -c g.c -o f.o; gcc m.o f.o -o three; strip three",
               "bin/two: [main.c -O1] [f.c]; one: [main.c -O1] [f.c]; three: [main.c -O1] [g.c]");
  g_autoptr(Build) build = capture("true", NULL);
  assert_int_equal(build->products->len, 3);
  assert_null(((Unit *)build->units->pdata[1])->object);
  assert_true(g_str_has_suffix(((Unit *)build->units->pdata[2])->object, "/f.o"));
}

static void keeps_files_that_the_build_removes(void **state G_GNUC_UNUSED) {
  shell("echo '-c made.c -DX' > compile.rsp; echo 'made.o a.o main.c' > link.rsp;"
        "echo '.section .note.GNU-stack' > a.s");
  g_autoptr(Build) build = capture("cp f.c made.c; gcc @compile.rsp; gcc -c a.s; gcc @link.rsp;"
                                   "rm made.c *.rsp *.o",
                                   NULL);
  const Unit *unit = build->units->pdata[0];
  const Product *product = build->products->pdata[0];
  assert_true(g_strv_contains((const char *const *)unit->flags, "-DX"));
  assert_true(run_tool((char *[]){"cmp", "f.c", unit->source, NULL}, NULL, NULL, NULL, NULL));
  assert_int_equal(binary_kind(g_array_index(product->arguments, Argument, 1).text), BINARY_OBJECT);
}

static void finds_libraries_as_the_linker_does(void **state G_GNUC_UNUSED) {
  assert_build(
      "gcc -c main.c f.c; mkdir l; ar rcT l/libf.a f.o;"
      "gcc -shared g.c -Wl,-soname,libf.so.1 -o l/libf.so.1.0; ln -s libf.so.1.0 l/libf.so;"
      "gcc -o a main.o -Ll -lf -lm; gcc -o b main.o -Ll -Wl,-Bstatic -lf -Wl,-Bdynamic;"
      "LIBRARY_PATH=l gcc -o c main.o -l:libf.a",
      "l/libf.so.1.0: -shared [g.c] -Wl,-soname -Wl,libf.so.1; a: [main.c] -Ll <l/libf.so.1.0> "
      "-lm; "
      "l/libf.a: [f.c]; b: [main.c] -Ll -Wl,-Bstatic <l/libf.a> -Wl,-Bdynamic; "
      "c: [main.c] <l/libf.a> -Ll");
}

static void uses_the_latest_shared_library(void **state G_GNUC_UNUSED) {
  assert_build("gcc -shared f.c -o libf.so; gcc main.c libf.so",
               "libf.so: -shared [f.c]; a.out: [main.c] <libf.so>");
  assert_build("gcc -shared g.c -o libf.so", "libf.so: -shared [g.c]; a.out: [main.c] <libf.so>");
}

static void tells_members_of_one_name_apart(void **state G_GNUC_UNUSED) {
  assert_build(
      "mkdir a b; echo 'int g;' > h.c; gcc -c f.c -o a/a-rather-long-member-name.o;"
      "gcc -c h.c -o b/a-rather-long-member-name.o; ar qc libx.a a/*.o b/*.o; ranlib libx.a;"
      "gcc main.c libx.a",
      "libx.a: [f.c] [h.c]; a.out: [main.c] <libx.a>");
}

static void sees_through_wrappers_and_stages(void **state G_GNUC_UNUSED) {
  shell("printf '#!/bin/sh\\nexec /usr/bin/gcc \"$@\" -DW\\n' > cc; chmod +x cc; ln -s "
        "/usr/bin/gcc own");
  assert_build("./cc -S f.c; gcc -c f.s; CPATH=inc ccache ./own -c main.c; gcc -r main.o f.o -o "
               "all.o; gcc all.o",
               "a.out: [main.c -I inc] [f.c -DW]");
}

static void reads_the_header_behind_a_precompiled_one(void **state G_GNUC_UNUSED) {
  g_autoptr(Build) build = capture("echo 'int f(void);' > f.h; clang-22 -ffast-math f.h;"
                                   "clang-22 -ffast-math -include f.h -c f.c; cp f.h.?ch made;"
                                   "clang-22 -ffast-math -include-pch made main.c f.o",
                                   NULL);
  assert_int_equal(build->units->len, 2);
  for (guint i = 0; i < build->units->len; i++) {
    g_autofree char *flags = shell_join(((Unit *)build->units->pdata[i])->flags);
    assert_true(g_pattern_match_simple("-ffast-math -Xclang -include -Xclang */f.h'", flags));
  }
}

static void leaves_out_probes(void **state G_GNUC_UNUSED) {
  assert_build(
      "mkdir -p CMakeFiles/3.25.1/CompilerIdC meson-private; gcc -E f.c; gcc none.c || true;"
      "gcc main.c f.c -o conftest; gcc main.c g.c -o meson-private/sanity.exe;"
      "(cd CMakeFiles/3*/Comp*; gcc ../../../main.c ../../../f.c); make",
      MAKEFILE_BUILD);
}

static void refuses_objects_that_a_tool_rewrote(void **state G_GNUC_UNUSED) {
  assert_refused("gcc -c g.c; objcopy --weaken g.o; gcc main.c g.o",
                 "*/g.o was written by a tool*");
}

static void shows_the_output_of_a_failed_build(void **state G_GNUC_UNUSED) {
  assert_refused("make main.o; echo no luck; false", "the build failed:*no luck\n*build.log");
  assert_build("make", MAKEFILE_BUILD);
}

/* The driver is killed while gcc, whose object is already there, is still running. */
static void resumes_after_a_kill(void **state G_GNUC_UNUSED) {
  shell("printf '#!/bin/sh\\n\"$@\"; if [ $1 = as ]; then kill -9 `cat driver`; sleep 0.1; fi' > "
        "last; "
        "chmod +x last");
  pid_t driver = fork();
  if (driver == 0) {
    char *script = g_strdup_printf(
        "echo %d > driver; make main.o; gcc -wrapper ./last -c f.c; true", getpid());
    capture(script, NULL);
    _exit(0);
  }
  int status = 0;
  assert_int_equal(waitpid(driver, &status, 0), driver);
  assert_true(WIFSIGNALED(status));
  shell(
      "test -f f.o; sed -i 's/$(OPT)/-O1/' Makefile; printf '\\n(0, b' >> $(ls .state/*/steps-1)");
  assert_build("make", "libf.a: [f.c -O1]; prog: [main.c] <libf.a>");
}

static void survives_damaged_archives(void **state G_GNUC_UNUSED) {
  shell("gcc -c f.c -o a-rather-long-member-name.o; gcc -c g.c; ar rc good.a *.o");
  g_autofree char *good = NULL;
  gsize size = 0;
  assert_true(g_file_get_contents("good.a", &good, &size, NULL));
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  int refused = 0;
  for (int round = 0; round < 300; round++) {
    g_autofree char *bad = g_memdup2(good, size);
    bad[g_rand_int_range(random, 8, 300)] = "/9#` "[round % 5];
    gssize length = round % 2 ? g_rand_int_range(random, 0, (int)size) : (gssize)size;
    assert_true(g_file_set_contents_full("bad.a", bad, length, 0, 0600, NULL));
    g_autoptr(GArray) members = archive_members("bad.a", NULL);
    assert_true(!members || members->len <= 4);
    refused += !members;
    assert_int_equal(unlink("bad.a"), 0);
  }
  assert_in_range(refused, 100, 299);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_FOLDER(resumes_after_a_kill), /* first: it forks, which needs a process without threads */
      IN_FOLDER(remembers_a_built_tree),
      IN_FOLDER(forgets_what_is_gone_or_outdated),
      IN_FOLDER(refuses_a_tree_built_unwatched),
      IN_FOLDER(refuses_settings_that_rebuilt_nothing),
      IN_FOLDER(refuses_a_partly_built_configured_tree),
      IN_FOLDER(keeps_the_builds_of_one_tree_apart),
      IN_FOLDER(accepts_what_outlasts_cleaning),
      IN_FOLDER(follows_files_that_move),
      IN_FOLDER(keeps_files_that_the_build_removes),
      IN_FOLDER(finds_libraries_as_the_linker_does),
      IN_FOLDER(uses_the_latest_shared_library),
      IN_FOLDER(tells_members_of_one_name_apart),
      IN_FOLDER(sees_through_wrappers_and_stages),
      IN_FOLDER(reads_the_header_behind_a_precompiled_one),
      IN_FOLDER(leaves_out_probes),
      IN_FOLDER(refuses_objects_that_a_tool_rewrote),
      IN_FOLDER(shows_the_output_of_a_failed_build),
      IN_FOLDER(survives_damaged_archives),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
