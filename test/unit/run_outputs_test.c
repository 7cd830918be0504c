/* Which files a run leaves as its outputs. */
#include "run_fixture.h"

#include <signal.h>

static const char *outside_text(Fixture *fixture, const char *path) {
  return result_text(fixture, keep(fixture, g_strconcat("files/" RUN_OUTSIDE_FOLDER, path, NULL)));
}

static void no_file_is_dropped_for_its_name(void **state) {
  Fixture *fixture = *state;
  static const char *const names[] = {"core", ".hidden/r", "ompi.1/r", "pmix/r", "r.pyc"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_setenv("NAME", names[i], TRUE);
    run(fixture, "for f in $NAME ../$NAME; do mkdir -p $(dirname $f); echo 5 > $f; done");
    assert_string_equal(result_text(fixture, keep(fixture, g_strconcat("files/", names[i], NULL))),
                        "5\n");
    assert_string_equal(outside_text(fixture, in_top(fixture, names[i])), "5\n");
  }
}

static void names_without_contents_are_outputs(void **state) {
  Fixture *fixture = *state;
  shell(fixture, "mkdir old; ln -s input same; touch out/scratch/stored");
  run(fixture, "touch e=1.5; mkdir -p d/e=2.5; ln -s e=3.5 best; rm input out/scratch/stored; ln "
               "-sf input same;"
               "touch old/scratch; rm old/scratch");
  assert_string_equal(
      shell(fixture,
            "cd ../result-*/files; for f in $(find * -type f | sort); do echo $f: $(cat $f); done"),
      "best: link to e=3.5\nd/e=2.5: empty folder\ne=1.5:\ninput: removed\n");
}

static void a_change_that_keeps_size_and_time_is_an_output(void **state) {
  run(*state, "touch -r input ../time; echo 9 > input; touch -r ../time input");
  assert_string_equal(result_text(*state, "files/input"), "9\n");
}

static void a_file_that_the_run_locked_away_is_an_output(void **state) {
  run(*state, "mkdir d; echo 5 > d/r; chmod 0 d/r d");
  assert_string_equal(result_text(*state, "files/d/r"), "5\n");
  assert_string_equal(shell(*state, "stat -c %a ../result-*/files/d/r"), "400\n");
}

static void shared_memory_is_private_and_an_output(void **state) {
  Fixture *fixture = *state;
  char *folder = g_mkdtemp(keep(fixture, g_strdup("/dev/shm/runs-test-XXXXXX")));
  g_setenv("SHM", folder, TRUE);
  shell(fixture, "echo 1 > $SHM/old; sleep 0.02");
  static const char *const launchers[] = {NULL, "env"};
  for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++) {
    fixture->setup.launcher = launchers[i];
    assert_string_equal(run(fixture, "echo 2 >> $SHM/old; echo 3 > $SHM/new; cd $SHM; cat *"),
                        "3\n1\n2\n");
    assert_string_equal(outside_text(fixture, keep(fixture, g_strconcat(folder, "/old", NULL))),
                        "1\n2\n");
    assert_string_equal(outside_text(fixture, keep(fixture, g_strconcat(folder, "/new", NULL))),
                        "3\n");
    assert_string_equal(shell(fixture, "cat $SHM/*"), "1\n");
  }
  remove_tree(folder, NULL);
}

static void a_child_that_outlives_the_command_is_awaited(void **state) {
  Fixture *fixture = *state;
  assert_string_equal(
      run(fixture, "setsid sh -c '(sleep 0.3; echo late | tee file) &'; echo first; exit 3"),
      "first\nlate\n");
  assert_string_equal(result_text(fixture, "files/file"), "late\n");
  assert_ended(fixture, "exit", 3);
}

static void a_child_that_computes_for_ever_is_a_hang(void **state) {
  Fixture *fixture = *state;
  fixture->request.timeout = 0.3;
  run(fixture, "while :; do :; done &");
  assert_ended(fixture, "timeout", 0);
}

/* Later runs wait only as long as was of use, and must still get the slow writer's result. */
static void a_daemon_is_ended_and_no_hang(void **state) {
  Fixture *fixture = *state;
  fixture->request.timeout = 3;
  g_autoptr(Runner) runner = runner_of(
      fixture, "setsid sleep 1000 & echo $!; (sleep 0.3; echo 5 > file; exec sleep 1000) &"
               "test -z \"$LATER\" || (sleep 8; echo 6 > file) &");
  for (int repeat = 0; repeat < 2; repeat++) {
    pid_t daemon = (pid_t)g_ascii_strtoll(run_again(fixture, runner), NULL, 10);
    assert_true(daemon > 0);
    assert_int_equal(kill(daemon, 0), -1);
    assert_ended(fixture, "exit", 0);
    assert_string_equal(result_text(fixture, "files/file"), "5\n");
    fixture->request.timeout = 60;
    static char *later[] = {"LATER=1", NULL};
    fixture->request.environment = later;
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {IN_PROJECT(no_file_is_dropped_for_its_name),
                                     IN_PROJECT(names_without_contents_are_outputs),
                                     IN_PROJECT(a_change_that_keeps_size_and_time_is_an_output),
                                     IN_PROJECT(a_file_that_the_run_locked_away_is_an_output),
                                     IN_PROJECT(shared_memory_is_private_and_an_output),
                                     IN_PROJECT(a_child_that_outlives_the_command_is_awaited),
                                     IN_PROJECT(a_child_that_computes_for_ever_is_a_hang),
                                     IN_PROJECT(a_daemon_is_ended_and_no_hang)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
