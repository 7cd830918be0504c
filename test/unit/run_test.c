#include "run_fixture.h"

#include "support/parallel.h"

#include <fcntl.h>
#include <signal.h>

static void variants_stand_at_the_products_paths(void **state) {
  Fixture *fixture = *state;
  g_hash_table_insert(fixture->request.replacements, in_top(fixture, "not/yet/built"),
                      in_top(fixture, "variant"));
  shell(fixture, "ln -s $PWD/prog link; echo \"cd /; $PWD/prog\" > script");
  const char *command =
      g_strdup_printf("./prog; ./link; sh script; %s/not/yet/built", fixture->top);
  assert_string_equal(run(fixture, keep(fixture, (char *)command)),
                      "variant\nvariant\nvariant\nvariant\n");
  assert_string_equal(shell(fixture, "./prog; ls .. | grep -c not || true"), "own\n0\n");
  assert_null(result_text(fixture, "files/prog"));
}

static void the_environment_leads_to_variants_too(void **state) {
  Fixture *fixture = *state;
  g_setenv("PLACES", keep(fixture, g_strconcat("/nowhere:", fixture->setup.root, NULL)), TRUE);
  assert_string_equal(run(fixture, "PATH=$PLACES prog"), "variant\n");
  g_unsetenv("PLACES");
}

static void a_script_is_interpreted_by_the_variant(void **state) {
  Fixture *fixture = *state;
  shell(fixture,
        "cp /bin/true prog; cp /bin/echo ../variant; echo \"#!$PWD/prog variant\" > script;"
        "chmod +x script");
  assert_string_equal(run(fixture, "./script"), "variant ./script\n");
}

static void reopening_stdout_loses_nothing(void **state) {
  assert_string_equal(run(*state, "echo 1; echo 2 > /dev/stdout; echo 3"), "1\n2\n3\n");
}

static void a_launcher_inside_the_command_is_refused(void **state) {
  shell(*state, "cp prog ../srun");
  assert_run_fails(*state, "../srun ./prog", "--launcher");
}

static void products_behind_links_are_not_overwritten(void **state) {
  Fixture *fixture = *state;
  shell(fixture, "mkdir ../far; cp prog input ../far; ln -s $TOP/far build");
  g_hash_table_insert(fixture->request.replacements, in_top(fixture, "project/build/prog"),
                      in_top(fixture, "variant"));
  assert_string_equal(run(fixture, "build/prog; ../far/prog; cat build/input"),
                      "variant\nvariant\n1\n");
  assert_string_equal(shell(fixture, "build/prog"), "own\n");
}

static void files_beside_the_root_are_in_reach(void **state) {
  Fixture *fixture = *state;
  g_autoptr(Runner) runner = runner_of(fixture, "cat ../outside >> ../new; cat ../new");
  assert_string_equal(run_again(fixture, runner), "2\n");
  assert_string_equal(run_again(fixture, runner), "2\n");
  shell(fixture, "test ! -e ../new");
}

static void every_run_gets_the_same_input(void **state) {
  Fixture *fixture = *state;
  fixture->setup.input = in_top(fixture, "outside");
  shell(fixture, "mkdir data; echo 3 > data/gone");
  g_autoptr(Runner) runner = runner_of(
      fixture, "cat - input data/gone; echo 4 >> input; rm -r data; mkdir new; echo 5 > new/file");
  for (int repeat = 0; repeat < 2; repeat++) {
    assert_string_equal(run_again(fixture, runner), "2\n1\n3\n");
    assert_string_equal(result_text(fixture, "files/input"), "1\n4\n");
    assert_string_equal(result_text(fixture, "files/new/file"), "5\n");
    assert_ended(fixture, "exit", 0);
  }
  assert_string_equal(shell(fixture, "cat input data/gone; ls"), "1\n3\ndata\ninput\nout\nprog\n");
}

static void a_file_only_opened_for_writing_is_no_output(void **state) {
  run(*state, "cat <> input");
  assert_null(result_text(*state, "files/input"));
}

static void writes_outside_the_root_are_private_outputs(void **state) {
  Fixture *fixture = *state;
  shell(fixture, "ln -s .. up");
  assert_string_equal(
      run(fixture, "echo 3 >> $TOP/outside; echo 4 > up/new; cat ../outside ../new"), "2\n3\n4\n");
  assert_string_equal(shell(fixture, "cat ../outside; test ! -e ../new"), "2\n");
  assert_string_equal(result_text(fixture, keep(fixture, g_strconcat("files/" RUN_OUTSIDE_FOLDER,
                                                                     fixture->top, "/new", NULL))),
                      "4\n");
}

static void the_root_may_be_the_whole_file_system(void **state) {
  Fixture *fixture = *state;
  fixture->setup.root = "/";
  assert_string_equal(run(fixture, "$TOP/project/prog | tee $TOP/new"), "variant\n");
  assert_string_equal(
      result_text(fixture, keep(fixture, g_strconcat("files", fixture->top, "/new", NULL))),
      "variant\n");
}

static void a_run_sees_the_users_paths(void **state) {
  Fixture *fixture = *state;
  const char *seen =
      run(fixture, "mkdir new; cd new; /bin/pwd -P; readlink /proc/self/fd/3 3> out");
  assert_string_equal(seen, shell(fixture, "echo $PWD/new; echo $PWD/new/out"));
}

typedef struct {
  Fixture *fixture;
  Runner *runner;
} Crowd;

static bool run_one_of_many(unsigned index, void *data, GError **error) {
  const Crowd *crowd = data;
  g_autofree char *setting = g_strdup_printf("MARK=%u", index);
  g_autofree char *result = g_strdup_printf("%s/%u", crowd->fixture->top, index);
  RunRequest request = crowd->fixture->request;
  request.environment = (char *[]){setting, NULL};
  return make_directory(result, error) && runner_run(crowd->runner, &request, result, error);
}

static void parallel_runs_keep_their_own_files(void **state) {
  Fixture *fixture = *state;
  g_autoptr(Runner) runner = runner_of(
      fixture, "echo $MARK | tee mark > $TOP/mark; sleep 0.05; cat mark $TOP/mark; ./prog");
  parallel_set_jobs(4);
  assert_true(parallel_for(4, run_one_of_many, &(Crowd){fixture, runner}, NULL));
  assert_string_equal(shell(fixture, "echo $(cat ../?/stdout)"),
                      "0 0 variant 1 1 variant 2 2 variant 3 3 variant\n");
}

static void environments_have_one_size(void **state) {
  assert_string_equal(run(*state, "env | wc -c"), run(*state, "env | wc -c"));
}

static void crashes_and_timeouts_are_results(void **state) {
  Fixture *fixture = *state;
  run(fixture, "exit 3");
  assert_ended(fixture, "exit", 3);
  shell(fixture, "echo 'kill -SEGV $$' >> ../variant");
  assert_string_equal(run(fixture, "./prog an 'argument'"), "variant\n");
  assert_ended(fixture, "signal", SIGSEGV);
  fixture->request.timeout = 0.1;
  run(fixture, "trap '' TERM; sleep 100");
  assert_ended(fixture, "timeout", 0);
}

static void a_killed_run_is_an_error(void **state) {
  assert_run_fails(*state, "kill -KILL $$", "killed from outside");
  assert_run_fails(*state, "kill -TERM $PPID; sleep 100", "killed from outside");
}

static void a_script_may_terminate_its_own_processes(void **state) {
  assert_string_equal(
      run(*state, "sleep 100 & kill -STOP $!; /bin/kill $!; kill -CONT $!; wait $!; echo $?"),
      "143\n");
}

static void runaway_output_is_cut_short(void **state) {
  Fixture *fixture = *state;
  g_setenv("BMOA_OUTPUT_LIMIT", "2", TRUE);
  run(fixture, "while :; do head -c 500000 /dev/zero; sleep 0.01; done > endless");
  assert_ended(fixture, "timeout", 0);
  assert_contains(result_text(fixture, "status.json"), "\"limit\":\"output\"");
  assert_string_equal(shell(fixture, "wc -c < $(echo ../result-*/files/endless)"), "65536\n");
}

static void a_command_that_rebuilds_the_program_is_refused(void **state) {
  assert_run_fails(*state, "sleep 0.02; echo 'echo rebuilt' > prog; ./prog", "rebuilds");
  assert_contains(shell(*state, "./prog; ../variant"), "own\nvariant\n");
}

static void what_cannot_be_isolated_is_refused(void **state) {
  assert_run_fails(*state, "chroot / true",
                   "cannot isolate the run: the command starts a container");
  assert_run_fails(*state, "strace true", "cannot isolate the run: the command starts a debugger");
}

static void a_script_that_the_run_wrote_knows_its_name(void **state) {
  assert_string_equal(
      run(*state, "printf '#! /bin/sh -e \\necho $0 $- $*' > inner; echo '#!inner a b' > outer;"
                  "chmod +x inner outer; ./outer c"),
      "inner e a b ./outer c\n");
}

static void the_users_named_pipe_is_the_real_one(void **state) {
  Fixture *fixture = *state;
  shell(fixture, "mkfifo pipe");
  int reader = open(in_top(fixture, "project/pipe"), O_RDONLY | O_NONBLOCK);
  assert_string_equal(run(fixture, "echo once; echo sent > pipe"), "once\n");
  char received[16] = "";
  assert_int_equal(read(reader, received, sizeof received - 1), strlen("sent\n"));
  close(reader);
}

static void parallel_runs_do_not_meet_in_a_named_pipe(void **state) {
  Fixture *fixture = *state;
  shell(fixture, "mkfifo pipe");
  g_autoptr(Runner) runner = runner_of(
      fixture, "exec 3<> pipe; echo $MARK >&3; sleep 0.0$((8 - 2 * MARK)); read m <&3; echo $m");
  parallel_set_jobs(4);
  assert_true(parallel_for(4, run_one_of_many, &(Crowd){fixture, runner}, NULL));
  assert_string_equal(shell(fixture, "echo $(cat ../?/stdout)"), "0 1 2 3\n");
}

int main(void) {
  g_setenv("PATH", "/usr/sbin:/usr/bin:/sbin:/bin", TRUE);
  const struct CMUnitTest tests[] = {IN_PROJECT(variants_stand_at_the_products_paths),
                                     IN_PROJECT(the_environment_leads_to_variants_too),
                                     IN_PROJECT(a_script_is_interpreted_by_the_variant),
                                     IN_PROJECT(reopening_stdout_loses_nothing),
                                     IN_PROJECT(a_launcher_inside_the_command_is_refused),
                                     IN_PROJECT(products_behind_links_are_not_overwritten),
                                     IN_PROJECT(files_beside_the_root_are_in_reach),
                                     IN_PROJECT(every_run_gets_the_same_input),
                                     IN_PROJECT(a_file_only_opened_for_writing_is_no_output),
                                     IN_PROJECT(writes_outside_the_root_are_private_outputs),
                                     IN_PROJECT(the_root_may_be_the_whole_file_system),
                                     IN_PROJECT(a_run_sees_the_users_paths),
                                     IN_PROJECT(parallel_runs_keep_their_own_files),
                                     IN_PROJECT(environments_have_one_size),
                                     IN_PROJECT(crashes_and_timeouts_are_results),
                                     IN_PROJECT(a_killed_run_is_an_error),
                                     IN_PROJECT(a_script_may_terminate_its_own_processes),
                                     IN_PROJECT(runaway_output_is_cut_short),
                                     IN_PROJECT(a_command_that_rebuilds_the_program_is_refused),
                                     IN_PROJECT(what_cannot_be_isolated_is_refused),
                                     IN_PROJECT(a_script_that_the_run_wrote_knows_its_name),
                                     IN_PROJECT(the_users_named_pipe_is_the_real_one),
                                     IN_PROJECT(parallel_runs_do_not_meet_in_a_named_pipe)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
