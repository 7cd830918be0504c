#include "audit/audit.h"
#include "matrix/tables.h"
#include "records/results.h"
#include "support/files.h"
#include "support/install.h"
#include "support/process.h"

#include <stdio.h>

/* What must come out the same. Paths, timings and unstable values need not. */
static char *claim_of(const json_t *record) {
  g_autofree char *labels = row_key(record, "baseline mechanism outcome");
  g_autofree char *bits =
      row_key(json_object_get(record, "numerics"), "id strict candidate reference deviating");
  g_autofree char *about =
      row_key(record_whole_context(record),
              "subject symbol tested direction pass stage compiler configuration kernel case");
  g_autofree char *lines = json_dumps(record_context(record, "lines"), JSON_COMPACT);
  return g_strjoin("\n", labels, bits, about, lines, NULL);
}

static void compare_claims(Audit *audit, const json_t *fresh) {
  g_autoptr(GHashTable) claims = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (size_t i = 0; i < json_array_size(fresh); i++)
    g_hash_table_add(claims, claim_of(json_array_get(fresh, i)));
  for (size_t i = 0; i < json_array_size(audit->records); i++) {
    const json_t *record = json_array_get(audit->records, i);
    g_autofree char *claim = claim_of(record);
    if (!g_hash_table_contains(claims, claim))
      audit_problem(audit, record, "a rebuild and rerun does not give these bits and labels");
  }
}

/* The last of two equal options counts, so ours go just before the build command. */
static GStrv command_of(const json_t *arguments, const char *out, const char *input) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_autofree char *self = install_path("bin/bmoa");
  g_strv_builder_add(words, self);
  size_t count = json_array_size(arguments);
  size_t at = 0;
  for (const char *word;
       (word = json_string_value(json_array_get(arguments, at))) && strcmp(word, "--") != 0; at++)
    g_strv_builder_add(words, word);
  g_strv_builder_add_many(words, "--out", out, input ? "--stdin" : NULL, input, NULL);
  for (; at < count && json_is_string(json_array_get(arguments, at)); at++)
    g_strv_builder_add(words, json_string_value(json_array_get(arguments, at)));
  return g_strv_builder_end(words);
}

/* An up-to-date tree builds nothing, so the new folder must know the old one's build steps. */
static bool lend_build_steps(const Audit *audit, const char *out, GError **error) {
  g_autoptr(Results) results = results_open(out, error);
  g_autofree char *steps = g_build_filename(audit->directory, "cache", "capture", NULL);
  g_autofree char *copy = results ? store_path(results->store, "capture", NULL) : NULL;
  return copy &&
         (!g_file_test(steps, G_FILE_TEST_IS_DIR) ||
          run_tool((char *[]){"cp", "-aT", "--", steps, copy, NULL}, NULL, NULL, NULL, error));
}

static json_t *rerun_into(const Audit *audit, const char *out, GError **error) {
  g_autoptr(json_t) programs = records_about(audit->records, "program");
  const json_t *program = json_array_get(programs, 0);
  const json_t *origin = program ? record_whole_context(program) : tables_study(audit->records);
  const char *directory = json_get_text(origin, "directory");
  if (!directory || !json_is_array(json_object_get(origin, "arguments"))) {
    fail(error, "only the results of explain and matrix can be rerun");
    return NULL;
  }
  g_autofree char *cited = audit_cited_path(audit, record_evidence(program, "stdin"));
  g_autofree char *input = cited ? g_canonicalize_filename(cited, NULL) : NULL;
  g_auto(GStrv) command = command_of(json_object_get(origin, "arguments"), out, input);
  g_autofree char *line = shell_join(command);
  fprintf(stderr, "bmoa: running %s\n", line);
  if (!lend_build_steps(audit, out, error))
    return NULL;
  /* Exit status 1 is an answer too. A study needs no particular folder. */
  g_autoptr(GError) trouble = NULL;
  run_tool(command, program || g_file_test(directory, G_FILE_TEST_IS_DIR) ? directory : NULL, NULL,
           NULL, &trouble);
  json_t *records = results_read(out, trouble ? NULL : error);
  if (!records && trouble)
    g_propagate_error(error, g_steal_pointer(&trouble));
  return records;
}

bool audit_rerun(Audit *audit, GError **error) {
  g_autofree char *out = g_dir_make_tmp("bmoa-audit-XXXXXX", error);
  if (!out)
    return false;
  g_autoptr(json_t) fresh = rerun_into(audit, out, error);
  if (fresh)
    compare_claims(audit, fresh);
  return remove_tree(out, fresh ? error : NULL) && fresh;
}
