#include "reports/terminal.h"

enum { SHOWN_OUTPUTS = 4, SHOWN_FAILURE_LINES = 6, SHOWN_TESTS = 5, REFERENCE_DIGITS = 21 };

static const char *const words[][2] = {{"degradation", "less accurate"},
                                       {"improvement", "more accurate"},
                                       {"neutral", "equally accurate"},
                                       {"unknown", "without a verdict"}};

static const char *outcome_in_words(const char *outcome) {
  size_t i = 0;
  while (i + 1 < G_N_ELEMENTS(words) && !g_str_equal(words[i][0], outcome))
    i++;
  return words[i][1];
}

static void print_counts(FILE *stream, const json_t *summary, const char *against) {
  bool is_noise = g_str_equal(shown_text(summary, "severity"), "noise");
  int deviating = json_get_int(summary, "deviating");
  styled(stream, STYLE_BOLD, "%d of %d outputs %s from %s", deviating,
         json_get_int(summary, "compared"), deviating == 1 ? "differs" : "differ", against);
  const char *separator = ": ";
  for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
    int count = json_get_int(json_object_get(summary, "counts"), words[i][0]);
    if (count == 0)
      continue;
    styled(stream, STYLE_PLAIN, "%s", separator);
    styled(stream, is_noise ? STYLE_PLAIN : style_of_outcome(words[i][0]), "%d %s", count,
           words[i][1]);
    separator = ", ";
  }
  styled(stream, STYLE_PLAIN, "\n");
}

static void print_value(FILE *stream, const char *label, const json_t *output, const char *key) {
  g_autofree char *decimal = g_strconcat(key, "_decimal", NULL);
  const char *value =
      json_get_text(output, decimal) ? json_get_text(output, decimal) : json_get_text(output, key);
  styled(stream, STYLE_PLAIN, "    %-10s%.80s", label, value ? value : "(none)");
  g_autofree char *digits = g_strconcat(key, "_digits", NULL);
  if (json_is_number(json_object_get(output, digits)))
    styled(stream, STYLE_FAINT, "  (%.1f correct digits)",
           json_number_value(json_object_get(output, digits)));
}

/* Cuts digits after the point only, and keeps the exponent. */
static char *shortened_reference(const char *reference) {
  size_t length = strcspn(reference, "e");
  size_t significant = strspn(reference, "-0.") + REFERENCE_DIGITS;
  size_t kept = MIN(length, MAX(significant, strcspn(reference, ".") + 2));
  return g_strdup_printf("%.*s%s", (int)kept, reference, reference + length);
}

static void print_name(FILE *stream, const json_t *output) {
  const char *severity = shown_text(output, "severity");
  styled(stream, STYLE_PLAIN, "  %s: ", shown_text(output, "id"));
  if (*severity && !g_str_equal(severity, "unknown"))
    styled(stream, style_of_severity(severity), "%s, ", severity);
}

static void print_output(FILE *stream, const json_t *summary, const json_t *output) {
  const char *outcome = shown_text(output, "outcome");
  bool is_noise = g_str_equal(shown_text(output, "severity"), "noise");
  print_name(stream, output);
  if (json_get_text(output, "mismatch"))
    styled(stream, STYLE_BAD, "%s mismatch, ", json_get_text(output, "mismatch"));
  styled(stream, is_noise ? STYLE_PLAIN : style_of_outcome(outcome), "%s",
         outcome_in_words(outcome));
  if (json_get_text(output, "reason"))
    styled(stream, STYLE_PLAIN, " (%s)", json_get_text(output, "reason"));
  styled(stream, STYLE_PLAIN, "\n");
  print_value(stream, baseline_word(summary), output, "strict");
  styled(stream, STYLE_PLAIN, "\n");
  print_value(stream, "candidate", output, "candidate");
  double ulps = json_number_value(json_object_get(output, "ulps"));
  styled(stream, STYLE_FAINT, ulps > 0 ? "  (%.4g ulp away)\n" : "\n", ulps);
  if (!json_get_text(output, "reference"))
    return;
  g_autofree char *reference = shortened_reference(json_get_text(output, "reference"));
  styled(stream, STYLE_PLAIN, "    %-10s%s", "reference", reference);
  int bits = json_get_int(output, "reference_bits");
  styled(stream, STYLE_FAINT, bits ? "  (%s, %d bits)\n" : "  (%s)\n",
         shown_text(output, "reference_kind"), bits);
}

static void print_briefly(FILE *stream, const json_t *output) {
  const char *values[] = {json_get_text(output, "strict_decimal"),
                          json_get_text(output, "candidate_decimal")};
  print_name(stream, output);
  styled(stream, STYLE_PLAIN, "%.40s -> %.40s", values[0] ? values[0] : "(none)",
         values[1] ? values[1] : "(none)");
  const json_t *digits[] = {json_object_get(output, "strict_digits"),
                            json_object_get(output, "candidate_digits")};
  styled(stream, STYLE_FAINT, json_is_number(digits[1]) ? "  (%.1f -> %.1f digits)\n" : "\n",
         json_number_value(digits[0]), json_number_value(digits[1]));
}

static void print_failure(FILE *stream, const json_t *summary) {
  const json_t *failure = json_object_get(summary, "failure");
  const json_t *lines = json_object_get(failure, "lines");
  int shown = (int)MIN(json_array_size(lines), SHOWN_FAILURE_LINES);
  for (int i = 0; i < shown; i++)
    styled(stream, STYLE_PLAIN, "  | %s\n", json_string_value(json_array_get(lines, i)));
  if (json_get_int(failure, "line_count") > shown)
    styled(stream, STYLE_FAINT, "  | (and %d more lines that only the failing run prints)\n",
           json_get_int(failure, "line_count") - shown);
  const json_t *tests = json_object_get(summary, "changed_tests");
  for (int in_baseline = 0; in_baseline <= 1; in_baseline++) {
    g_autoptr(json_t) own = json_array();
    for (size_t i = 0; i < json_array_size(tests); i++)
      if (g_str_equal(shown_text(json_array_get(tests, i), "fails_in"), "baseline") == in_baseline)
        json_array_append(own, json_array_get(tests, i));
    g_autofree char *names = list_in_words(own, "name", SHOWN_TESTS);
    if (*names)
      styled(stream, STYLE_PLAIN, "tests that %s only in this build: %s\n",
             in_baseline ? "pass" : "fail", names);
  }
}

/* A failing run's text and status are shown above, and it lacks what it did not get to. */
static bool follows_from_failure(const json_t *summary, const json_t *output) {
  return json_is_object(json_object_get(summary, "failure")) &&
         (g_str_equal(shown_text(output, "kind"), "status") ||
          g_str_equal(shown_text(output, "kind"), "text") ||
          g_str_equal(shown_text(output, "mismatch"), "missing"));
}

void terminal_outputs(FILE *stream, const json_t *summary, const char *against) {
  print_failure(stream, summary);
  print_counts(stream, summary, against);
  const json_t *worst = json_object_get(summary, "worst");
  for (size_t i = 0, shown = 0; i < json_array_size(worst) && shown < SHOWN_OUTPUTS; i++) {
    const json_t *output = json_array_get(worst, i);
    if (follows_from_failure(summary, output))
      continue;
    if (shown++)
      print_briefly(stream, output);
    else
      print_output(stream, summary, output);
  }
}
