#include "records/record.h"
#include "reports/headline.h"
#include "reports/summary.h"
#include "reports/terminal.h"
#include "support/causes.h"

/* What one screen has room for. With more culprits than `DETAILED`, each gets one line. */
enum {
  DETAILED = 2,
  LISTED = 8,
  LISTED_OF_NOISE = 3,
  SHOWN_CALLERS = 3,
  SHOWN_LINES = 3,
  SHOWN_REWRITES = 2,
  SHOWN_INSTRUCTIONS = 6,
  MAX_EXPRESSION = 60
};

static bool is_noise(const json_t *holder) {
  return g_str_equal(shown_text(holder, "severity"), "noise");
}

/* Within the noise, better or worse is a toss of a coin. */
static void print_verdict(FILE *stream, const json_t *culprit, bool fails_test) {
  const char *outcome = shown_text(culprit, "outcome");
  if (cause_table[cause_named(json_get_text(culprit, "mechanism"))].sanitizer)
    styled(stream, STYLE_BAD, "undefined behaviour: ");
  else if (fails_test)
    styled(stream, STYLE_BAD, "changes the exit status: ");
  else if (is_noise(culprit))
    styled(stream, STYLE_PLAIN, "noise: ");
  else
    styled(stream, style_of_outcome(outcome),
           "%s: ", g_str_equal(outcome, "unknown") ? "deviation" : outcome);
}

static void print_heading(FILE *stream, const json_t *culprit, const json_t *summary,
                          const json_t *program) {
  int line = (int)json_integer_value(json_array_get(json_object_get(culprit, "lines"), 0));
  bool fails_test = g_str_equal(shown_text(summary, "goal"), "pass");
  g_autofree char *words = culprit_in_words(culprit, json_object_get(summary, "roles"));
  styled(stream, STYLE_BOLD, "%s:", shown_text(culprit, "file"));
  styled(stream, STYLE_BOLD, line ? "%d: " : " ", line);
  print_verdict(stream, culprit, fails_test);
  g_autofree char *side = side_in_words(culprit, program);
  styled(stream, STYLE_BOLD, "%s%s", words, side);
  /* An outcome is always the candidate's. */
  const char *outcome = shown_text(culprit, "outcome");
  if (g_str_equal(shown_text(culprit, "side"), "baseline") && !is_noise(culprit) &&
      !g_str_equal(outcome, "neutral") && !g_str_equal(outcome, "unknown"))
    styled(stream, STYLE_PLAIN, " (the %s accurate)",
           g_str_equal(outcome, "degradation") ? "more" : "less");
  if (json_is_false(json_object_get(json_object_get(culprit, "divergence"), "confirmed")))
    styled(stream, STYLE_PLAIN, " (unconfirmed)");
  if (line && json_is_false(json_object_get(culprit, "lines_searched")))
    styled(stream, STYLE_FAINT, " (rewritten lines, not searched)");
  const json_t *size = fails_test ? NULL : json_object_get(culprit, "size");
  g_autofree char *effect = size ? size_in_words(size) : NULL;
  styled(stream, STYLE_PLAIN, "%s%s\n",
         !effect                                   ? ""
         : json_object_get(culprit, "shares_size") ? "; with the others, "
                                                   : "; ",
         effect ? effect : "");
}

static void print_source_line(FILE *stream, const json_t *source, int number) {
  for (size_t i = 0; i < json_array_size(source); i++) {
    const char *text = shown_text(json_array_get(source, i), "text");
    int indent = (int)strspn(text, " \t");
    if (json_get_int(json_array_get(source, i), "line") != number || !text[indent])
      continue;
    g_autofree char *tildes = g_strnfill((gsize)g_utf8_strlen(text + indent, -1) - 1, '~');
    styled(stream, STYLE_PLAIN, "%5d | %s\n", number, text);
    styled(stream, STYLE_PLAIN, "      | %.*s", indent, text);
    styled(stream, STYLE_GOOD, "^%s\n", tildes);
  }
}

static char *shortened(const char *text) {
  if (g_utf8_strlen(text, -1) <= MAX_EXPRESSION)
    return g_strdup(text);
  g_autofree char *start = g_utf8_substring(text, 0, MAX_EXPRESSION);
  return g_strconcat(start, "...", NULL);
}

static void print_rewrites(FILE *stream, const json_t *record, int line, size_t most) {
  const json_t *rewrites = json_object_get(record_evidence(record, "corroborating"), "rewrites");
  for (size_t i = 0, shown = 0; i < json_array_size(rewrites) && shown < most; i++) {
    const json_t *rewrite = json_array_get(rewrites, i);
    if (!*shown_text(rewrite, "before") || !*shown_text(rewrite, "after") ||
        json_get_int(rewrite, "line") != line)
      continue;
    g_autofree char *before = shortened(shown_text(rewrite, "before"));
    g_autofree char *after = shortened(shown_text(rewrite, "after"));
    bool is_baselines = g_str_equal(shown_text(rewrite, "side"), "baseline");
    styled(stream, STYLE_FAINT, "  corroborating, %s%s: ", is_baselines ? "the baseline's " : "",
           shown_text(rewrite, "pass"));
    styled(stream, STYLE_PLAIN, "%s  ->  %s\n", before, after);
    shown++;
  }
}

static void print_details(FILE *stream, const json_t *record) {
  const json_t *lines = record_context(record, "lines");
  size_t count = json_array_size(lines);
  for (size_t i = 0; i < MIN(count, SHOWN_LINES); i++) {
    int line = (int)json_integer_value(json_array_get(lines, i));
    print_source_line(stream, record_context(record, "source"), line);
    /* A guess would only compete with what an experiment has shown. */
    if (!json_is_string(record_context(record, "pass")))
      print_rewrites(stream, record, line, count == 1 ? SHOWN_REWRITES : 1);
  }
  if (count > SHOWN_LINES)
    styled(stream, STYLE_PLAIN, "      | and %zu more line%s\n", count - SHOWN_LINES,
           count > SHOWN_LINES + 1 ? "s" : "");
  terminal_divergence(stream, record);
}

static void print_callers(FILE *stream, const json_t *culprit) {
  g_autofree char *callers =
      list_in_words(json_object_get(culprit, "callers"), NULL, SHOWN_CALLERS);
  if (*callers)
    styled(stream, STYLE_PLAIN, "  it matters in %.200s\n", callers);
}

static void print_instantiation(FILE *stream, const json_t *record) {
  const json_t *sites = record_context(record, "instantiated_from");
  const json_t *site = json_array_get(sites, 0);
  if (!site)
    return;
  styled(stream, STYLE_BOLD, "%s:%d: note: ", shown_text(site, "file"), json_get_int(site, "line"));
  styled(stream, STYLE_PLAIN, "instantiated from '%.100s'%s\n", shown_text(site, "function"),
         json_array_size(sites) > 1 ? ", among others" : "");
}

/* However small it is, a cause that no flag switches must not hide behind others. */
static bool earns_a_line(const json_t *culprits, size_t index) {
  const json_t *culprit = json_array_get(culprits, index);
  const char *label = shown_text(culprit, "mechanism");
  bool is_first_of_cause = cause_named(label);
  for (size_t i = 0; i < index; i++)
    is_first_of_cause &= !g_str_equal(shown_text(json_array_get(culprits, i), "mechanism"), label);
  bool are_many = json_array_size(culprits) > LISTED;
  return is_first_of_cause || index < (are_many && is_noise(culprit) ? LISTED_OF_NOISE : LISTED);
}

void terminal_culprits(FILE *stream, const json_t *records, const json_t *summary) {
  g_autoptr(json_t) found = culprit_records(records);
  g_autoptr(json_t) programs = records_about(records, "program");
  const json_t *culprits = json_object_get(summary, "culprits");
  size_t count = json_array_size(culprits);
  size_t left_out = 0;
  for (size_t i = 0; i < count; i++) {
    const json_t *culprit = json_array_get(culprits, i);
    if (!earns_a_line(culprits, i)) {
      left_out++;
      continue;
    }
    print_heading(stream, culprit, summary, json_array_get(programs, 0));
    bool is_detailed = count <= DETAILED || i == 0;
    if (is_detailed)
      print_details(stream, json_array_get(found, i));
    terminal_passes(stream, culprit, json_array_get(programs, 0),
                    is_detailed ? SHOWN_INSTRUCTIONS : 0);
    if (i < DETAILED)
      print_instantiation(stream, json_array_get(found, i));
    if ((i == 0 || !is_noise(culprit)) &&
        !json_array_size(json_object_get(culprit, "instantiated_from")))
      print_callers(stream, culprit);
  }
  if (left_out)
    styled(stream, STYLE_PLAIN, "and %zu more culprit%s\n", left_out, left_out > 1 ? "s" : "");
}
