/* A small project in a fresh folder, and runs of shell commands on it. `prog` is a script that
 * prints "own"; its variant prints "variant". */
#pragma once

#include "unit.h"

#include "runs/run.h"
#include "support/files.h"
#include "support/process.h"
#include "support/tree.h"

typedef struct {
  char *top; /* $TOP in commands; holds the root, `project` */
  RunSetup setup;
  RunRequest request;
  GPtrArray *texts; /* freed with the fixture */
  const char *result;
  GError *error;
} Fixture;

static inline char *keep(Fixture *fixture, char *text) {
  g_ptr_array_add(fixture->texts, text);
  return text;
}

static inline char *in_top(Fixture *fixture, const char *name) {
  return keep(fixture, g_build_filename(fixture->top, name, NULL));
}

/* Really runs `script` in the root, and returns its output. */
static inline const char *shell(Fixture *fixture, const char *script) {
  char *output = NULL;
  g_autoptr(GError) error = NULL;
  if (!run_tool((char *[]){"sh", "-c", (char *)script, NULL}, fixture->setup.root, &output, NULL,
                &error))
    assert_string_equal(error->message, "");
  return keep(fixture, output);
}

static inline int open_fixture(void **state) {
  Fixture *fixture = *state = g_new0(Fixture, 1);
  fixture->texts = g_ptr_array_new_with_free_func(g_free);
  fixture->top = keep(fixture, g_dir_make_tmp("bmoa-runs-XXXXXX", NULL));
  g_setenv("TOP", fixture->top, TRUE);
  g_unsetenv("BMOA_OUTPUT_LIMIT");
  fixture->setup.root = in_top(fixture, "project");
  fixture->setup.scratch = in_top(fixture, "project/out/scratch");
  assert_true(make_directory(fixture->setup.scratch, NULL));
  shell(fixture, "printf '#!/bin/sh\\necho own\\n' > prog; sed s/own/variant/ prog > ../variant;"
                 "chmod +x prog ../variant; echo 1 > input; echo 2 > ../outside");
  fixture->request = (RunRequest){g_hash_table_new(g_str_hash, g_str_equal), NULL, 60};
  g_hash_table_insert(fixture->request.replacements, in_top(fixture, "project/prog"),
                      in_top(fixture, "variant"));
  return 0;
}

static inline int close_fixture(void **state) {
  Fixture *fixture = *state;
  remove_run_tree(fixture->top, NULL);
  g_hash_table_unref(fixture->request.replacements);
  g_ptr_array_unref(fixture->texts);
  g_clear_error(&fixture->error);
  g_free(fixture);
  return 0;
}

#define IN_PROJECT(test) cmocka_unit_test_setup_teardown(test, open_fixture, close_fixture)

static inline Runner *runner_of(Fixture *fixture, const char *command) {
  fixture->setup.command = command;
  g_autoptr(GError) error = NULL;
  Runner *runner = runner_new(&fixture->setup, &error);
  assert_string_equal(error ? error->message : "", "");
  return runner;
}

/* NULL if the run left no such file. */
static inline const char *result_text(Fixture *fixture, const char *name) {
  char *text = NULL;
  g_file_get_contents(keep(fixture, g_build_filename(fixture->result, name, NULL)), &text, NULL,
                      NULL);
  return keep(fixture, text);
}

static inline bool try_run(Fixture *fixture, Runner *runner) {
  fixture->result = g_mkdtemp(in_top(fixture, "result-XXXXXX"));
  g_clear_error(&fixture->error);
  return runner_run(runner, &fixture->request, fixture->result, &fixture->error);
}

/* Returns the run's stdout. */
static inline const char *run_again(Fixture *fixture, Runner *runner) {
  if (!try_run(fixture, runner))
    assert_string_equal(fixture->error->message, "");
  return result_text(fixture, "stdout");
}

static inline const char *run(Fixture *fixture, const char *command) {
  g_autoptr(Runner) runner = runner_of(fixture, command);
  return run_again(fixture, runner);
}

static inline void assert_contains(const char *text, const char *part) {
  if (!strstr(text, part))
    assert_string_equal(text, part);
}

static inline void assert_run_fails(Fixture *fixture, const char *command, const char *message) {
  g_autoptr(Runner) runner = runner_of(fixture, command);
  assert_false(try_run(fixture, runner));
  assert_contains(fixture->error->message, message);
}

static inline void assert_ended(Fixture *fixture, const char *end, int code) {
  assert_contains(result_text(fixture, "status.json"),
                  keep(fixture, g_strdup_printf("\"end\":\"%s\",\"code\":%d,", end, code)));
}
