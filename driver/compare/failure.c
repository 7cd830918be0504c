#include "compare/failure.h"

#include "compare/observed.h"
#include "compare/span.h"
#include "support/sides.h"

enum { KEPT_LINES = 8, LONGEST_LINE = 200 };

typedef void (*LineVisitor)(const char *line, void *data);

static void visit_lines(const Observation *run, LineVisitor visit, void *data) {
  static const char *const streams[] = {"stdout", "stderr"};
  for (size_t i = 0; i < G_N_ELEMENTS(streams); i++) {
    g_autoptr(GBytes) bytes = observation_file(run, streams[i]);
    Span text = span_of(bytes);
    for (size_t start = 0, size; start < text.size; start += size + 1) {
      const char *end = memchr(text.data + start, '\n', text.size - start);
      size = end ? (size_t)(end - text.data) - start : text.size - start;
      g_autofree char *line = g_utf8_make_valid(text.data + start, (gssize)MIN(size, LONGEST_LINE));
      if (*g_strstrip(line))
        visit(line, data);
    }
  }
}

/* A hash of the words that have no digit in them. */
static gpointer wording_of(const char *line) {
  guint hash = 0;
  for (size_t size; *line; line += MAX(size, 1)) {
    size = strspn(line, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
    g_autofree char *word = g_strndup(line, size);
    if (size && !strpbrk(word, G_CSET_DIGITS))
      hash = hash * 31 + g_str_hash(word);
  }
  return GUINT_TO_POINTER(hash);
}

static void note_wording(const char *line, void *wordings) {
  g_hash_table_add(wordings, wording_of(line));
}

typedef struct {
  GHashTable *usual;
  json_t *lines;
  json_int_t count;
} Report;

static void keep_if_unusual(const char *line, void *data) {
  Report *report = data;
  if (!g_hash_table_contains(report->usual, wording_of(line)) && report->count++ < KEPT_LINES)
    json_array_append_new(report->lines, json_string(line));
}

json_t *failure_describe(const Observation *base, const Observation *changed,
                         const Observation *cured) {
  const Observation *runs[] = {base, changed};
  int failing = run_status_passes(&base->status);
  if (failing == run_status_passes(&changed->status))
    return json_null();
  g_autoptr(GHashTable) usual = g_hash_table_new(NULL, NULL);
  visit_lines(runs[!failing], note_wording, usual);
  if (cured && run_status_passes(&cured->status))
    visit_lines(cured, note_wording, usual);
  Report report = {usual, json_array(), 0};
  visit_lines(runs[failing], keep_if_unusual, &report);
  g_autofree char *status = run_status_text(&runs[failing]->status);
  return json_pack("{ss ss so sI}", "side", side_names[failing], "status", status, "lines",
                   report.lines, "line_count", report.count);
}

typedef struct {
  const GRegex *pattern;
  json_t *names; /* an object, for its order */
} FailedTests;

static void note_failed_test(const char *line, void *data) {
  const FailedTests *failed = data;
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(failed->pattern, line, 0, &match))
    return;
  g_autofree char *name = g_match_info_fetch(match, 1);
  json_object_set_new(failed->names, name, json_true());
}

static bool says(const Observation *run, const char *word) {
  g_autoptr(GBytes) bytes = observation_file(run, "stdout");
  Span text = span_of(bytes);
  return text.size && memmem(text.data, text.size, word, strlen(word));
}

json_t *failure_changed_tests(const Observation *base, const Observation *changed) {
  g_autoptr(GRegex) pattern = g_regex_new("(?|\\[  FAILED  \\] ([^\\s,]+\\.[^\\s,]+)"   /* gtest */
                                          "|^\\d+ - (.+?) \\([A-Z][^()]*\\)(?:$|\\s))", /* ctest */
                                          G_REGEX_OPTIMIZE, 0, NULL);
  const Observation *runs[] = {base, changed};
  g_autoptr(json_t) failed = json_pack("[{}{}]");
  for (int side = 0; side < 2; side++)
    if (says(runs[side], "FAILED"))
      visit_lines(runs[side], note_failed_test,
                  &(FailedTests){pattern, json_array_get(failed, side)});
  json_t *tests = json_array();
  for (int side = 2; side-- > 0;) {
    const char *name;
    json_t *unused;
    json_object_foreach (json_array_get(failed, side), name, unused)
      if (!json_object_get(json_array_get(failed, !side), name))
        json_array_append_new(tests,
                              json_pack("{ss ss}", "name", name, "fails_in", side_names[side]));
  }
  return tests;
}
