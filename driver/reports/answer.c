#include "reports/answer.h"

#include "matrix/findings.h"
#include "matrix/tables.h"
#include "records/record.h"
#include "records/results.h"
#include "records/shape.h"
#include "reports/summary.h"
#include "reports/terminal.h"
#include "snapshot/print.h"

const char *const answer_kind_names[] = {
    [ANSWER_EXPLAIN] = "explain", [ANSWER_MATRIX] = "matrix", [ANSWER_SNAPSHOT] = "snapshot"};

static const json_t *first_about(const json_t *records, const char *subject) {
  g_autoptr(json_t) found = records_about(records, subject);
  return json_array_get(found, 0);
}

static json_t *answer_of_gate(const json_t *records, const json_t *gate) {
  g_autoptr(json_t) found = records_about(records, "snapshot");
  json_t *findings = json_array();
  for (size_t i = 0; i < json_array_size(found); i++) {
    const json_t *record = json_array_get(found, i);
    json_t *finding = json_copy(record_whole_context(record));
    json_object_update(finding, json_object_get(record, "evidence"));
    json_array_append_new(findings, finding);
  }
  return json_pack("{sO sO* sO* so}", "functions", record_context(gate, "functions"), "run",
                   record_context(gate, "run"), "twins", record_context(gate, "twins"), "findings",
                   findings);
}

static bool recognize(Answer *answer) {
  const json_t *program = first_about(answer->records, "program");
  const json_t *gate = first_about(answer->records, "gate");
  if (tables_study(answer->records)) {
    answer->kind = ANSWER_MATRIX;
    answer->whole = json_array_get(answer->records, 0);
    answer->json = findings_of(answer->records);
  } else if (program) {
    answer->kind = ANSWER_EXPLAIN;
    answer->whole = program;
    answer->json = summary_of(answer->records);
  } else if (gate) {
    answer->kind = ANSWER_SNAPSHOT;
    answer->whole = gate;
    answer->json = answer_of_gate(answer->records, answer->whole);
  }
  return answer->json != NULL;
}

Answer *answer_read(const char *directory, GError **error) {
  g_autofree char *path = g_build_filename(directory, "records.jsonl", NULL);
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
    fail(error, "%s is no result folder: it holds no records.jsonl", directory);
    return NULL;
  }
  g_autoptr(Answer) answer = g_new0(Answer, 1);
  answer->directory = directory;
  answer->records = results_read(directory, error);
  if (!answer->records)
    return NULL;
  if (!records_check(answer->records, error) ||
      (!recognize(answer) &&
       !fail(error, "these are not the records of explain, matrix or snapshot check"))) {
    g_prefix_error(error, "%s: ", path);
    return NULL;
  }
  return g_steal_pointer(&answer);
}

void answer_free(Answer *answer) {
  json_decref(answer->records);
  json_decref(answer->json);
  g_free(answer);
}

void answer_print(FILE *stream, const Answer *answer) {
  if (answer->kind == ANSWER_EXPLAIN)
    terminal_report(stream, answer->records, answer->directory);
  else if (answer->kind == ANSWER_MATRIX)
    findings_print(stream, answer->json, answer->directory);
  else
    snapshot_print(stream, answer->json, json_string_value(record_context(answer->whole, "root")),
                   false);
}

static char *printed_by(void (*print)(FILE *, const void *), const void *subject) {
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  if (!stream)
    g_error("out of memory");
  print(stream, subject);
  fclose(stream);
  return text;
}

static void print_answer(FILE *stream, const void *answer) {
  answer_print(stream, answer);
}

char *answer_text(const Answer *answer) {
  return printed_by(print_answer, answer);
}

static void print_divergence(FILE *stream, const void *record) {
  terminal_divergence(stream, record);
}

json_t *answer_divergences(const Answer *answer) {
  g_autoptr(json_t) culprits = records_about(answer->records, "culprit");
  json_t *texts = json_object();
  for (size_t i = 0; i < json_array_size(culprits); i++) {
    const json_t *record = json_array_get(culprits, i);
    if (!record_context(record, "divergence"))
      continue;
    g_autofree char *text = printed_by(print_divergence, record);
    json_object_set_new(texts, json_get_text(record, "id"), json_text(text));
  }
  return texts;
}

static void print_passes(FILE *stream, const void *subject) {
  const json_t *const *culprit_and_program = subject;
  terminal_passes(stream, culprit_and_program[0], culprit_and_program[1], G_MAXINT);
}

json_t *answer_passes(const Answer *answer) {
  const json_t *culprits = json_object_get(answer->json, "culprits");
  json_t *texts = json_object();
  for (size_t i = 0; i < json_array_size(culprits); i++) {
    const json_t *culprit = json_array_get(culprits, i);
    g_autofree char *text = printed_by(print_passes, (const json_t *[]){culprit, answer->whole});
    if (*text)
      json_object_set_new(texts, shown_text(culprit, "record"), json_text(text));
  }
  return texts;
}

static void print_notes(FILE *stream, const void *subject) {
  const Answer *answer = subject;
  if (answer->kind == ANSWER_EXPLAIN)
    terminal_notes(stream, answer->json, answer->whole);
}

json_t *answer_notes(const Answer *answer) {
  g_autofree char *text = printed_by(print_notes, answer);
  g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
  return json_texts(lines);
}
