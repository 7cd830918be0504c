#include "reports/sarif.h"

#include "records/record.h"
#include "reports/sarif_log.h"
#include "reports/summary.h"
#include "reports/terminal.h"
#include "support/causes.h"
#include "support/files.h"
#include "support/mechanisms.h"

enum { SHOWN_NAMES = 5 };

typedef struct {
  const char *name, *meaning;
} Rule;

/* Beside these, each mechanism is a rule. In both tables the last entry is the default. */
static const Rule label_rules[] = {
    {"mixed", "several mechanisms change the results"},
    {"ambiguous", "the results change through mechanisms that were not told apart"},
    {"unknown", "the results change, and no controlled pair supports a mechanism"}};

static const Rule snapshot_rules[] = {
    {"new", "a function with floating-point code has no snapshot"},
    {"removed", "a function that has a snapshot is gone"},
    {"ignored-pragma", "the compiler fused operations although a pragma forbids it"},
    {"twin", "a function does not agree bit for bit with its twin"},
    {"harmless", "a function's code differs from its snapshot, and its results do not"},
    {"drift", "a function's floating-point code differs from its snapshot"}};

static Rule rule_among(const Rule *rules, size_t count, const char *name) {
  size_t i = 0;
  while (i + 1 < count && strcmp(rules[i].name, name) != 0)
    i++;
  return rules[i];
}

static SarifResult result_of_label(const char *label, const json_t *record) {
  Rule rule = rule_among(label_rules, G_N_ELEMENTS(label_rules), label);
  FOR_EACH_MECHANISM (mechanism, mechanism_named(label))
    rule = (Rule){mechanism_table[mechanism].name, mechanism_table[mechanism].meaning};
  const CauseInfo *cause = &cause_table[cause_named(label)];
  rule = cause_named(label) ? (Rule){cause->name, cause->meaning} : rule;
  const char *outcome = json_get_text(record, "outcome");
  bool harms = cause->sanitizer || strcmp(outcome, "degradation") == 0 ||
               json_is_true(record_numerics(record, "misses_goal")) ||
               json_is_object(record_numerics(record, "first_mismatch"));
  const char *level = strcmp(outcome, "unknown") == 0 ? "warning" : "note";
  return (SarifResult){.family = "explain",
                       .name = rule.name,
                       .meaning = rule.meaning,
                       .level = harms ? "error" : level,
                       .record = record};
}

/* "reciprocal in 'f' changes 2 of 9 outputs (degradation)." */
static char *effect_in_words(const json_t *record, const char *cause, const char *function) {
  const json_t *numerics = json_object_get(record, "numerics");
  const json_t *mismatch = json_object_get(numerics, "first_mismatch");
  GString *words = g_string_new(cause);
  if (function)
    g_string_append_printf(words, " in '%s'", function);
  if (json_is_true(record_context(record, "holds_inlined")))
    g_string_append(words, " or code inlined into it");
  g_string_append_printf(words, " changes %d of %d outputs (outcome: %s).",
                         json_get_int(numerics, "deviating"), json_get_int(numerics, "compared"),
                         json_get_text(record, "outcome"));
  if (json_is_object(mismatch))
    g_string_append_printf(words, " '%s' has a %s mismatch.", shown_text(mismatch, "id"),
                           shown_text(mismatch, "mismatch"));
  return g_string_free(words, FALSE);
}

static char *cause_in_words(const json_t *record) {
  const char *label = json_get_text(record, "mechanism");
  if (mechanism_named(label) || cause_named(label))
    return g_strdup(label);
  g_autofree char *names = list_in_words(record_context(record, "mechanisms"), NULL, SHOWN_NAMES);
  if (!*names)
    return g_strdup("An unknown cause");
  return g_strconcat(strcmp(label, "mixed") == 0 ? "A mix of " : "Some of ", names, NULL);
}

static void add_callers(SarifLog *log, const json_t *record) {
  const json_t *sites = record_context(record, "instantiated_from");
  for (size_t i = 0; i < json_array_size(sites); i++) {
    const json_t *site = json_array_get(sites, i);
    sarif_add_place(log, json_get_text(site, "file"), json_get_int(site, "line"),
                    "It is called here too.");
  }
}

static void add_rewrites(SarifLog *log, const json_t *record) {
  const json_t *rewrites = json_object_get(record_evidence(record, "corroborating"), "rewrites");
  for (size_t i = 0; i < json_array_size(rewrites); i++) {
    const json_t *rewrite = json_array_get(rewrites, i);
    bool is_baselines = g_str_equal(shown_text(rewrite, "side"), "baseline");
    g_autofree char *text = g_strdup_printf(
        "Corroborating, %s%s: %s -> %s", is_baselines ? "the baseline's " : "",
        shown_text(rewrite, "pass"), shown_text(rewrite, "before"), shown_text(rewrite, "after"));
    if (json_get_text(rewrite, "after"))
      sarif_add_place(log, json_get_text(rewrite, "file"), json_get_int(rewrite, "line"), text);
  }
}

/* What the terminal says of its pass goes into the message, as a paragraph of its own. */
static void add_culprit(SarifLog *log, const json_t *record, const char *pass) {
  const json_t *context = record_whole_context(record);
  const json_t *lines = json_object_get(context, "lines");
  g_autofree char *cause = cause_in_words(record);
  g_autofree char *effect = effect_in_words(record, cause, json_get_text(context, "function"));
  g_autofree char *message = g_strjoin("\n\n", effect, pass, NULL);
  SarifResult result = result_of_label(json_get_text(record, "mechanism"), record);
  result.message = message;
  result.kind = "culprit";
  result.source = json_get_text(context, "file");
  result.symbol = json_get_text(context, "symbol");
  result.function = json_get_text(context, "function");
  sarif_add_result(log, &result);
  /* A library's function is shown at its call, since no service shows the library's files. */
  add_callers(log, record);
  if (json_array_size(lines) == 0)
    sarif_add_place(log, result.source, json_get_int(context, "line"),
                    "The culprit begins here. No line of it is singled out.");
  for (size_t i = 0; i < json_array_size(lines); i++)
    sarif_add_place(log, result.source, (int)json_integer_value(json_array_get(lines, i)),
                    "This line is a culprit.");
  add_rewrites(log, record);
}

/* What has no culprit is placed in the files that must be strict, or where the output is made. */
static void add_unplaced(SarifLog *log, const Answer *answer, const json_t *record,
                         const char *label, const char *cause) {
  const json_t *files = json_object_get(answer->json, "files");
  const json_t *output = json_object_get(record, "numerics");
  g_autofree char *message = effect_in_words(record, cause, NULL);
  SarifResult result = result_of_label(label, record);
  result.message = message;
  result.kind = json_string_value(record_context(record, "subject"));
  sarif_add_result(log, &result);
  for (size_t i = 0; record == answer->whole && i < json_array_size(files); i++)
    sarif_add_place(log, json_string_value(json_array_get(files, i)), 0,
                    "This file is a culprit too.");
  sarif_add_place(log, json_get_text(output, "file"), json_get_int(output, "line"),
                  "The first output that differs is put out here.");
}

/* A mechanism of the link acts on the whole process, so no culprit's result covers it. */
static void add_process_wide(SarifLog *log, const Answer *answer, const char *name) {
  g_autoptr(json_t) pairs = records_about(answer->records, "mechanism");
  for (size_t i = 0; i < json_array_size(pairs); i++) {
    const json_t *pair = json_array_get(pairs, i);
    if (strcmp(json_get_text(pair, "mechanism"), name) == 0) {
      add_unplaced(log, answer, pair, name, name);
      return;
    }
  }
}

static void add_explanation(SarifLog *log, const Answer *answer) {
  g_autoptr(json_t) culprits = culprit_records(answer->records);
  g_autoptr(json_t) leftovers = records_about(answer->records, "leftover");
  g_autoptr(json_t) passes = answer_passes(answer);
  for (size_t i = 0; i < json_array_size(culprits); i++) {
    const json_t *culprit = json_array_get(culprits, i);
    add_culprit(log, culprit, json_get_text(passes, shown_text(culprit, "id")));
  }
  if (json_array_size(culprits)) {
    FOR_EACH_MECHANISM (mechanism, mechanisms_of_stage(BMOA_STAGE_LINK))
      add_process_wide(log, answer, mechanism_table[mechanism].name);
  } else if (json_is_true(json_object_get(answer->json, "deviates"))) {
    g_autofree char *cause = cause_in_words(answer->whole);
    add_unplaced(log, answer, answer->whole, json_get_text(answer->whole, "mechanism"), cause);
  }
  if (json_array_size(leftovers))
    add_unplaced(log, answer, json_array_get(leftovers, 0), "unknown",
                 "With every mechanism off, an unknown cause");
}

static void add_snapshot_finding(SarifLog *log, const json_t *record) {
  const json_t *context = record_whole_context(record);
  const json_t *lines = json_object_get(context, "lines");
  Rule rule =
      rule_among(snapshot_rules, G_N_ELEMENTS(snapshot_rules), json_get_text(context, "kind"));
  g_autofree char *names = list_in_words(json_object_get(context, "mechanisms"), NULL, SHOWN_NAMES);
  g_autofree char *message = g_strdup_printf("'%s': %s%s%s.", json_get_text(context, "function"),
                                             rule.meaning, *names ? ", by " : "", names);
  bool blocks = json_is_true(json_object_get(context, "blocking"));
  const char *source = json_get_text(context, "source");
  sarif_add_result(log, &(SarifResult){"snapshot", rule.name, rule.meaning,
                                       blocks                               ? "error"
                                       : g_str_equal(rule.name, "harmless") ? "note"
                                                                            : "warning",
                                       message, rule.name, source, json_get_text(context, "symbol"),
                                       json_get_text(context, "function"), record});
  for (size_t i = 0; i < json_array_size(lines); i++)
    sarif_add_place(log, json_get_text(json_array_get(lines, i), "file"),
                    json_get_int(json_array_get(lines, i), "line"), "This line is affected too.");
  /* A function that is gone has only its source's label, which may end in #2. */
  g_autoptr(GRegex) number = g_regex_new("#\\d+$", 0, 0, NULL);
  g_autofree char *file = json_get_text(context, "file")
                              ? g_strdup(json_get_text(context, "file"))
                              : g_regex_replace_literal(number, source, -1, 0, "", 0, NULL);
  if (json_array_size(lines) == 0)
    sarif_add_place(log, file, json_get_int(context, "line"), NULL);
}

/* The place for what belongs to the whole program: a file that deviates, or else the build's first
 * source. A folder that has lost its evidence has only its records to show. */
static char *file_of_program(const Answer *answer) {
  const char *file = json_string_value(json_array_get(json_object_get(answer->json, "files"), 0));
  if (file)
    return g_strdup(file);
  g_autofree char *cited = g_build_filename(
      answer->directory, json_string_value(record_evidence(answer->whole, "candidate_commands")),
      NULL);
  g_autoptr(json_t) compiles = read_json(cited, NULL);
  const char *directory = json_get_text(json_array_get(compiles, 0), "directory");
  const json_t *words = json_object_get(json_array_get(compiles, 0), "command");
  for (size_t i = 1; i < json_array_size(words); i++)
    if (g_strcmp0(json_string_value(json_array_get(words, i - 1)), "-c") == 0)
      file = json_string_value(json_array_get(words, i));
  if (file && directory && g_path_is_absolute(directory))
    return g_canonicalize_filename(file, directory);
  g_autofree char *records = g_build_filename(answer->directory, "records.jsonl", NULL);
  return g_canonicalize_filename(records, NULL);
}

char *sarif_report(const Answer *answer, GError **error) {
  if (answer->kind == ANSWER_MATRIX) {
    fail(error, "SARIF is for the results of explain and snapshot check; %s holds those of matrix",
         answer->directory);
    return NULL;
  }
  const char *root_key = answer->kind == ANSWER_EXPLAIN ? "directory" : "root";
  g_auto(SarifLog) log = sarif_log_new(json_string_value(record_context(answer->whole, root_key)));
  g_autoptr(json_t) findings = records_about(answer->records, "snapshot");
  if (answer->kind == ANSWER_EXPLAIN)
    add_explanation(&log, answer);
  for (size_t i = 0; i < json_array_size(findings); i++)
    add_snapshot_finding(&log, json_array_get(findings, i));
  g_autofree char *whole_file = file_of_program(answer);
  sarif_place_the_rest(&log, whole_file);
  g_autoptr(json_t) notes = answer_notes(answer);
  g_autoptr(json_t) whole = sarif_log_finish(&log, answer_kind_names[answer->kind], notes);
  g_autofree char *text = json_dumps(whole, JSON_INDENT(2));
  return g_strconcat(text, "\n", NULL);
}
