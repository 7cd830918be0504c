/* Random sequences of file operations must print in a run what they print when really done, and
 * must leave the real files as they were. */
#include "run_fixture.h"

#include <stdio.h>

enum { SEQUENCES = 15, STEPS = 14 };

static const char *const names[] = {"a",      "b",      "new",    "d",     "d/x",   "d/new",
                                    "d/e",    "d/e/y",  "empty",  "link",  "dlink", "dlink/x",
                                    "../far", "../new", "d/../a", "new/x", "d/",    "dangling"};

/* $1 and $2 are names. */
static const char *const operations[] = {"echo $n > $1",
                                         "echo $n >> $1",
                                         "cat $1",
                                         "rm $1",
                                         "rm -r $1",
                                         "mkdir $1",
                                         "rmdir $1",
                                         "mv -T $1 $2",
                                         "mv $1 $2",
                                         "ln $1 $2",
                                         "ln -s $1 $2",
                                         "cp -r $1 ../copy$n",
                                         "cp $1 $2",
                                         "ls -F $1",
                                         "truncate -s 1 $1",
                                         "touch $1",
                                         "sed -i s/^/s/ $1",
                                         "(cd $1 && echo $n > x && ls)",
                                         "test -f $1 && chmod +x $1",
                                         "readlink $1",
                                         "cp -l $1 $2",
                                         "ln -L $1 $2",
                                         "test -f $1 && echo $n 3< $1 >> /dev/fd/3",
                                         "echo $n > /proc/self/cwd/$1",
                                         "(set -C; echo $n > $1)"};

static const char make_tree[] =
    "rm -rf ../world; mkdir -p ../world/top/d/e ../world/top/empty; cd ../world/top;"
    "for file in a b d/x d/e/y ../far; do echo $file > $file; done;"
    "ln -s a link; ln -s $PWD/d dlink; ln -s gone dangling";

static const char describe_tree[] = "cd $TOP/world; find . -printf '%y %p %l\\n' | sort;"
                                    "find . -type f -executable | sort; grep -r '' . | sort";

static char *random_script(GRand *random) {
  GString *script = g_string_new("cd ../world/top\n");
  for (int step = 0; step < STEPS; step++) {
    g_autoptr(GString) line =
        g_string_new(operations[g_rand_int_range(random, 0, G_N_ELEMENTS(operations))]);
    g_string_replace(line, "$1", names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))], 0);
    g_string_replace(line, "$2", names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))], 0);
    g_string_append_printf(script, "n=%d; { %s; } 2>&1; echo '%s': $?\n", step, line->str,
                           line->str);
  }
  g_string_append(script, describe_tree);
  g_string_append(script, "; true");
  return g_string_free(script, FALSE);
}

static void assert_same(const char *script, const char *found, const char *expected) {
  if (strcmp(found, expected) != 0)
    fprintf(stderr, "%s\nfound:\n%s\nexpected:\n%s", script, found, expected);
  assert_int_equal(strcmp(found, expected), 0);
}

static void a_run_sees_what_it_would_really_see(void **state) {
  Fixture *fixture = *state;
  const char *count = g_getenv("BMOA_TEST_SEQUENCES");
  for (guint32 seed = 0; seed < (count ? g_ascii_strtoull(count, NULL, 10) : SEQUENCES); seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree char *script = random_script(random);
    shell(fixture, make_tree);
    const char *before = shell(fixture, describe_tree);
    const char *in_run = run(fixture, script);
    assert_same(script, shell(fixture, describe_tree), before);
    assert_same(script, in_run, shell(fixture, script));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {IN_PROJECT(a_run_sees_what_it_would_really_see)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
