#include "run_fixture.h"

/* The digest under which an analysis would store a run of `command`, after making that run. */
static const char *analyse(Fixture *fixture, const char *command) {
  g_autoptr(Runner) runner = runner_of(fixture, command);
  const char *digest = keep(fixture, runner_input_digest(runner));
  run_again(fixture, runner);
  return digest;
}

static bool is_noticed(Fixture *fixture, const char *command, const char *change) {
  const char *before = analyse(fixture, command);
  shell(fixture, change);
  return strcmp(before, analyse(fixture, command)) != 0;
}

static void whatever_a_run_read_counts(void **state) {
  Fixture *fixture = *state;
  assert_true(is_noticed(fixture, "cat input", "echo 9 > input"));
  assert_true(is_noticed(fixture, "cat ../outside", "echo 9 > ../outside"));
  assert_true(is_noticed(fixture, "cat optional", "echo 9 > optional"));
  assert_true(is_noticed(fixture, "cat optional", "rm optional"));
  assert_true(is_noticed(fixture, "echo *", "echo 9 > another"));
  assert_true(is_noticed(fixture, "echo 1 >> input; cat input", "echo 8 > input"));
  assert_true(is_noticed(fixture, "mv input moved; cat moved", "echo 7 > input"));
  shell(fixture, "ln -s input link; cp prog script");
  assert_true(is_noticed(fixture, "cat link", "ln -sf another link"));
  assert_true(is_noticed(fixture, "./script", "echo true >> script"));
  assert_true(is_noticed(fixture, "./script", "chmod -x script"));
}

static void a_change_that_keeps_size_and_time_counts(void **state) {
  assert_true(is_noticed(*state, "cat input",
                         "touch -r input ../time; echo 9 > input; touch -r ../time input"));
}

static void nothing_else_in_the_tree_counts(void **state) {
  Fixture *fixture = *state;
  const char *command = "./prog; cat input > output";
  assert_false(is_noticed(fixture, command, "echo 9 > log"));
  assert_false(is_noticed(fixture, command, "echo 9 > output"));
  assert_false(is_noticed(fixture, command, "echo true >> prog"));
  assert_false(is_noticed(fixture, command, "cp input new; mv new input"));
  assert_false(is_noticed(fixture, "ls", "mkdir results; touch results/.bmoa"));
}

static void stdin_and_the_environment_count(void **state) {
  Fixture *fixture = *state;
  fixture->setup.input = in_top(fixture, "outside");
  assert_true(is_noticed(fixture, "cat", "echo 9 > ../outside"));
  const char *before = analyse(fixture, "./prog");
  g_setenv("SSH_TTY", "/dev/pts/99", TRUE);
  assert_string_equal(analyse(fixture, "./prog"), before);
  g_setenv("MY_TOLERANCE", "s3cret", TRUE);
  assert_string_not_equal(analyse(fixture, "./prog"), before);
  assert_string_equal(shell(fixture, "grep -rl s3cret .. || true"), "");
  g_unsetenv("MY_TOLERANCE");
}

static void an_input_that_changes_between_runs_is_an_error(void **state) {
  Fixture *fixture = *state;
  g_autoptr(Runner) runner = runner_of(fixture, "cat input");
  const char *before = keep(fixture, runner_input_digest(runner));
  run_again(fixture, runner);
  shell(fixture, "echo 22 > input");
  assert_false(try_run(fixture, runner));
  assert_contains(fixture->error->message, "input, which the command reads, changed");
  assert_string_not_equal(analyse(fixture, "cat input"), before);
}

static void a_record_cut_short_is_not_trusted(void **state) {
  assert_true(is_noticed(*state, "cat input", "truncate -s -1 out/scratch/inputs-*"));
}

int main(void) {
  const struct CMUnitTest tests[] = {IN_PROJECT(whatever_a_run_read_counts),
                                     IN_PROJECT(a_change_that_keeps_size_and_time_counts),
                                     IN_PROJECT(nothing_else_in_the_tree_counts),
                                     IN_PROJECT(stdin_and_the_environment_count),
                                     IN_PROJECT(an_input_that_changes_between_runs_is_an_error),
                                     IN_PROJECT(a_record_cut_short_is_not_trusted)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
