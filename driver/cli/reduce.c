#include "audit/audit.h"
#include "capture/paths.h"
#include "cli/commands.h"
#include "cli/explain_sides.h"
#include "explain/baseline.h"
#include "records/results.h"
#include "reduce/lit_folder.h"
#include "support/files.h"
#include "support/progress.h"

#include <unistd.h>

typedef struct {
  char *directory; /* the result folder, absolute */
  json_t *records, *culprits;
  const json_t *program;
} Analysis;

static void analysis_clear(Analysis *analysis) {
  g_free(analysis->directory);
  json_decref(analysis->records);
  json_decref(analysis->culprits);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Analysis, analysis_clear)

static bool analysis_read(Analysis *analysis, const char *directory, const char *function,
                          GError **error) {
  analysis->directory = g_canonicalize_filename(directory, NULL);
  g_autofree char *path = g_build_filename(directory, "records.jsonl", NULL);
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    return fail(error, "%s is not a result folder of bmoa explain: there is no %s", directory,
                path);
  analysis->records = results_read(directory, error);
  analysis->culprits =
      analysis->records ? subject_records(analysis->records, directory, function, error) : NULL;
  for (size_t i = 0; i < json_array_size(analysis->culprits); i++) {
    Subject subject = subject_of(analysis->records, json_array_get(analysis->culprits, i));
    if (!subject_check_source(&subject, error))
      return false;
  }
  g_autoptr(json_t) programs = records_about(analysis->records, "program");
  analysis->program = json_array_get(programs, 0);
  return analysis->culprits != NULL;
}

static char *cited_path(const Analysis *analysis, const char *key) {
  return audit_cited_path(&(Audit){.directory = analysis->directory},
                          record_evidence(analysis->program, key));
}

/* Goes on to smaller culprits if a larger one shows nothing alone. */
static Reduction *reduce_first(const Analysis *analysis, Side *const *strict, GError **error) {
  size_t count = json_array_size(analysis->culprits);
  for (size_t i = 0; i < count; i++) {
    Subject subject = subject_of(analysis->records, json_array_get(analysis->culprits, i));
    Reduction *reduction = reduce(&subject, strict, error);
    if (reduction || *error)
      return reduction;
    g_autofree char *message = g_strdup_printf(
        "no call of '%s' was found that shows the fault outside the program", subject.function);
    if (i + 1 < count)
      progress_note("%s; trying the next culprit", message);
    else
      fail(error, "%s", message);
  }
  return NULL;
}

static Reduction *reduce_with_sides(const Analysis *analysis, const SideSetups *setups,
                                    const ExplainOptions *options, GError **error) {
  const Engine *engine = setups->candidate.engine;
  const Engine *other = setups->baseline.engine;
  Observed observed = baseline_observed(options, other);
  g_autofree char *commands_path = cited_path(analysis, "candidate_commands");
  g_autoptr(json_t) commands = commands_path ? read_json(commands_path, error) : json_array();
  g_autoptr(Side) built = commands ? side_as_built(engine, observed, error) : NULL;
  if (!built || !subject_check_objects(built, commands, error))
    return NULL;
  g_autoptr(Side) candidate = side_strict(engine, observed, 0, error);
  g_autoptr(Side) baseline = candidate && other ? side_strict(other, observed, 0, error) : NULL;
  return *error ? NULL : reduce_first(analysis, (Side *[]){baseline, candidate}, error);
}

/* Sets the sides up again as the recorded command did, in its folder. */
static Reduction *reduce_analysis(const Analysis *analysis, GError **error) {
  const json_t *arguments = record_context(analysis->program, "arguments");
  const char *root = json_string_value(record_context(analysis->program, "directory"));
  if (chdir(root ? root : "") != 0) {
    fail_with_errno(error, "cannot enter %s, where the program was built", root);
    return NULL;
  }
  int count = (int)json_array_size(arguments);
  g_autofree char **words = g_new0(char *, count + 1);
  for (int i = 0; i < count; i++) {
    const char *word = json_string_value(json_array_get(arguments, i));
    words[i] = (char *)(word ? word : "");
  }
  g_auto(ExplainRequest) request = {0};
  if ((count == 0 && !fail(error, "the records hold no command")) ||
      !explain_request_parse(&request, count, words, error))
    return NULL;
  g_autoptr(Results) results = results_open(analysis->directory, error);
  g_autofree char *input = cited_path(analysis, "stdin");
  g_auto(SideSetups) setups = {0};
  return results && side_setups_init(&setups, &request, results->store, input, error)
             ? reduce_with_sides(analysis, &setups, &request.analysis, error)
             : NULL;
}

int command_reduce(int argc, char **argv, GError **error) {
  g_autofree char *to = NULL;
  g_autofree char *function = NULL;
  g_autofree char *judged_in = NULL;
  const GOptionEntry entries[] = {
      OPTION_TEXT("to", &to, "FOLDER", "Where the test goes: a new or empty folder"),
      OPTION_TEXT("function", &function, "NAME", "The culprit to reduce (default: the largest)"),
      /* For llvm-reduce, which names a candidate in place of DIR. */
      {"judge", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, (void *)&judged_in, NULL, NULL},
      G_OPTION_ENTRY_NULL};
  if (!parse_options(
          &argc, &argv, entries, "DIR --to FOLDER",
          "Makes a small lit test of a culprit that `bmoa explain` has found: its IR, one\n"
          "real call, both results and the reference. The test needs only LLVM's tools.",
          "bmoa reduce bmoa-out --to reduced && lit -v reduced", error))
    return STATUS_TROUBLE;
  if (judged_in && argc == 2)
    return judge_candidate(judged_in, argv[1]) ? STATUS_SAME : STATUS_DIFFERENT;
  if (argc != 2 || !to || !*to) {
    fail(error, "name one result folder and a new one, as in: bmoa reduce bmoa-out --to reduced");
    return STATUS_TROUBLE;
  }
  g_autofree char *folder = path_locate(to, NULL);
  g_auto(Analysis) analysis = {0};
  if (!analysis_read(&analysis, argv[1], function, error) || !lit_folder_check(to, error))
    return STATUS_TROUBLE;
  progress_start();
  g_autoptr(Reduction) reduction = reduce_analysis(&analysis, error);
  progress_end();
  return reduction && lit_folder_write(folder, to, reduction, stdout, error) ? STATUS_SAME
                                                                             : STATUS_TROUBLE;
}
