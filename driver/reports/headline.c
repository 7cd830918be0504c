#include "reports/headline.h"

#include "records/record.h"
#include "reports/terminal.h"
#include "support/causes.h"

#include <math.h>

enum { SHOWN_NAMES = 3, SHOWN_FILES = 8, SHOWN_MECHANISMS = 4, FEW_ULPS = 1000 };

static bool has(const json_t *object, const char *key, const char *text) {
  return g_str_equal(shown_text(object, key), text);
}

static const json_t *first_of(const json_t *object, const char *key) {
  return json_array_get(json_object_get(object, key), 0);
}

static double number_at(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

char *side_in_words(const json_t *culprit, const json_t *program) {
  const char *side = json_get_text(culprit, "side");
  return side ? g_strdup_printf(g_str_equal(side, "both") ? ", on %s sides" : ", on the %s side",
                                terminal_side(program, side))
              : g_strdup("");
}

/* Between two builds of the user's, a fix counts only if both pass. Strict is as it is. */
bool fix_makes_test_pass(const json_t *summary) {
  const json_t *failure = json_object_get(summary, "failure");
  return has(failure, "side", "candidate") ||
         (json_is_object(failure) && !has(summary, "baseline", "strict-fp"));
}

/* Mere enablers are left to the list of causes. */
static char *mechanisms_in_words(const json_t *holder, const json_t *roles) {
  const char *label = shown_text(holder, "mechanism");
  if (!g_str_equal(label, "mixed") && !g_str_equal(label, "ambiguous"))
    return g_strdup(label);
  g_autoptr(json_t) causes = json_array();
  const json_t *names = json_object_get(holder, "mechanisms");
  for (size_t i = 0; i < json_array_size(names); i++) {
    json_t *name = json_array_get(names, i);
    if (!has(roles, json_string_value(name), "enabler"))
      json_array_append(causes, name);
  }
  g_autofree char *list =
      list_in_words(json_array_size(causes) ? causes : names, NULL, SHOWN_MECHANISMS);
  return *list ? g_strconcat(g_str_equal(label, "ambiguous") ? "some of " : "", list, NULL)
               : g_strdup(label);
}

char *culprit_in_words(const json_t *culprit, const json_t *roles) {
  g_autofree char *mechanisms = mechanisms_in_words(culprit, roles);
  const char *function = json_get_text(culprit, "function");
  if (!function)
    return g_strconcat(mechanisms, " in this file", NULL);
  return g_strdup_printf(
      "%s in '%.100s'%s", mechanisms, function,
      json_is_true(json_object_get(culprit, "holds_inlined")) ? " or code inlined into it" : "");
}

/* The difference of the two as they are shown. */
static double digits_lost(const json_t *output) {
  if (!json_is_number(json_object_get(output, "strict_digits")) ||
      !json_is_number(json_object_get(output, "candidate_digits")))
    return 0;
  return (double)(roundl(10.0L * number_at(output, "strict_digits")) -
                  roundl(10.0L * number_at(output, "candidate_digits"))) /
         10;
}

char *size_in_words(const json_t *output) {
  const char *id = shown_text(output, "id");
  double ulps = number_at(output, "ulps");
  if (has(output, "mismatch", "nan") || has(output, "mismatch", "infinity") ||
      (has(output, "kind", "value") && !json_get_text(output, "mismatch") && ulps == 0))
    return g_strdup_printf("turns %s from %s into %s", id, shown_text(output, "strict_decimal"),
                           shown_text(output, "candidate_decimal"));
  if (ulps == 0)
    return g_strdup_printf("changes %s", id);
  if (has(output, "severity", "significant") && ABS(digits_lost(output)) >= 1)
    return g_strdup_printf("%s %s %.1f digits", digits_lost(output) > 0 ? "costs" : "gains", id,
                           ABS(digits_lost(output)));
  return ulps <= FEW_ULPS
             ? g_strdup_printf("moves %s by %.0f ulp", id, ulps)
             : g_strdup_printf("moves %s from %.3g by %.2g", id,
                               g_ascii_strtod(shown_text(output, "strict_decimal"), NULL),
                               number_at(output, "absolute"));
}

static char *failure_in_words(const json_t *summary, const char *against) {
  const json_t *failure = json_object_get(summary, "failure");
  const json_t *tests = json_object_get(summary, "changed_tests");
  g_autoptr(json_t) failing = json_array();
  for (size_t i = 0; i < json_array_size(tests); i++)
    if (has(json_array_get(tests, i), "fails_in", shown_text(failure, "side")))
      json_array_append(failing, json_array_get(tests, i));
  g_autofree char *names = list_in_words(failing, "name", SHOWN_NAMES);
  const char *ending = json_array_size(failing) > 1 ? "" : "s";
  const char *line = *names ? NULL : json_string_value(first_of(failure, "lines"));
  GString *text = g_string_new(*names ? names : "the test");
  if (has(failure, "side", "candidate"))
    g_string_append_printf(text, " fail%s (%s), and pass%s in %s", ending,
                           shown_text(failure, "status"), *ending ? "es" : "", against);
  else
    g_string_append_printf(text, " pass%s, but fail%s in %s (%s)", *ending ? "es" : "", ending,
                           against, shown_text(failure, "status"));
  g_string_append_printf(text, "%s%s", line ? ": " : "", line ? line : "");
  return g_string_free(text, FALSE);
}

static char *worst_in_words(const json_t *worst, const char *against) {
  const char *id = shown_text(worst, "id");
  if (ABS(digits_lost(worst)) >= 1)
    return g_strdup_printf("%s has %.1f correct digits, and %.1f in %s", id,
                           number_at(worst, "candidate_digits"), number_at(worst, "strict_digits"),
                           against);
  const char *values[] = {json_get_text(worst, "candidate_decimal"),
                          json_get_text(worst, "strict_decimal")};
  return g_strdup_printf("%s is %s, and %s in %s", id, values[0] ? values[0] : "missing",
                         values[1] ? values[1] : "missing", against);
}

static const json_t *first_with_severity(const json_t *summary) {
  const json_t *worst = json_object_get(summary, "worst");
  for (size_t i = 0; i < json_array_size(worst); i++)
    if (has(json_array_get(worst, i), "severity", shown_text(summary, "severity")))
      return json_array_get(worst, i);
  return first_of(summary, "worst");
}

/* Of the causes that are no mechanisms, undefined behaviour comes last and counts most. */
static const CauseInfo *gravest_cause(const json_t *summary) {
  const json_t *names = json_object_get(summary, "causes");
  return &cause_table[cause_named(
      json_string_value(json_array_get(names, json_array_size(names) - 1)))];
}

static char *matters_of(const json_t *summary, const char *against) {
  const json_t *worst = first_with_severity(summary);
  if (json_is_object(json_object_get(summary, "failure"))) {
    g_autofree char *failure = failure_in_words(summary, against);
    return g_strconcat("significant: ", failure, NULL);
  }
  if (has(summary, "severity", "noise"))
    return g_strdup_printf(
        "noise: the results differ from %s only as much as the program's own rounding moves them",
        against);
  g_autofree char *words = worst_in_words(worst, against);
  if (gravest_cause(summary)->sanitizer)
    return g_strconcat("undefined behaviour, not rounding: ", words, NULL);
  if (has(summary, "severity", "significant"))
    return g_strconcat("significant: ", words, NULL);
  const char *reason = json_get_text(worst, "reason");
  return g_strdup_printf("unknown whether it matters: %s%s%s", words, reason ? "; " : "",
                         reason ? reason : "");
}

static void append_place(GString *text, const json_t *culprit) {
  int line = (int)json_integer_value(first_of(culprit, "lines"));
  g_string_append_printf(text, " at %s", shown_text(culprit, "file"));
  if (line)
    g_string_append_printf(text, ":%d", line);
  g_autofree char *callers = list_in_words(json_object_get(culprit, "callers"), NULL, SHOWN_NAMES);
  const json_t *site = first_of(culprit, "instantiated_from");
  if (site)
    g_string_append_printf(text, ", used at %s:%d", shown_text(site, "file"),
                           json_get_int(site, "line"));
  else if (*callers)
    g_string_append_printf(text, ", as called by %.150s", callers);
}

static const json_t *leading_culprit(const json_t *summary) {
  const json_t *culprits = json_object_get(summary, "culprits");
  for (size_t i = 0; i < json_array_size(culprits); i++)
    if (json_get_text(json_object_get(json_array_get(culprits, i), "divergence"), "sanitizer"))
      return json_array_get(culprits, i);
  return json_array_get(culprits, 0);
}

static char *cause_of(const json_t *summary, const json_t *program) {
  const json_t *roles = json_object_get(summary, "roles");
  const json_t *culprit = leading_culprit(summary);
  size_t count = json_array_size(json_object_get(summary, "culprits"));
  bool has_function = json_get_text(culprit, "function");
  g_autofree char *words = has_function ? culprit_in_words(culprit, roles)
                                        : mechanisms_in_words(culprit ? culprit : summary, roles);
  g_autofree char *files = list_in_words(json_object_get(summary, "files"), NULL, SHOWN_NAMES);
  GString *text = g_string_new("cause: ");
  g_string_append(text, words);
  if (has_function)
    append_place(text, culprit);
  else if (culprit || *files)
    g_string_append_printf(text, " in %s", culprit ? shown_text(culprit, "file") : files);
  g_autofree char *side = side_in_words(culprit, program);
  g_string_append(text, side);
  if (count > 1)
    g_string_append_printf(text, "; and %zu more culprit%s", count - 1, count > 2 ? "s" : "");
  return g_string_free(text, FALSE);
}

static const json_t *alternative_with_edits(const json_t *summary, bool with_edits) {
  const json_t *alternatives = json_object_get(summary, "alternatives");
  for (size_t i = 0; i < json_array_size(alternatives); i++)
    if ((json_object_get(json_array_get(alternatives, i), "edits") != NULL) == with_edits)
      return json_array_get(alternatives, i);
  return NULL;
}

static void append_flags(GString *text, const json_t *remedy) {
  const char *flags = json_get_text(first_of(remedy, "compile_flags"), "flags");
  const char *link = json_get_text(remedy, "link_flags");
  g_autofree char *files = list_in_words(json_object_get(remedy, "only_files"), NULL, SHOWN_FILES);
  if (json_get_text(remedy, "policy") ||
      json_array_size(json_object_get(remedy, "compile_flags")) > 1) {
    g_string_append(text, "add the flags of the fix below");
    return;
  }
  if (flags)
    g_string_append_printf(text, "add %s%s%s", flags, *files ? " for " : "", files);
  if (link)
    g_string_append_printf(text, "%slink with %s", flags ? ", and " : "", link);
}

static bool append_edit(GString *text, const json_t *remedy) {
  const json_t *edit = first_of(remedy, "edits");
  const json_t *pragmas = json_object_get(edit, "pragmas");
  if (json_array_size(json_object_get(remedy, "edits")) != 1 || json_array_size(pragmas) > 1 ||
      first_of(remedy, "compile_flags") || json_get_text(remedy, "link_flags"))
    return false;
  if (json_array_size(pragmas))
    g_string_append_printf(text, "start '%s' with #pragma %s", shown_text(edit, "function"),
                           json_string_value(json_array_get(pragmas, 0)));
  else
    g_string_append_printf(text, "define '%s' with %s", shown_text(edit, "function"),
                           shown_text(edit, "attribute"));
  return true;
}

/* The simplest remedy; but one for accuracy should leave the other code as it is. */
static void append_remedy(GString *text, const json_t *summary) {
  const json_t *fix = json_object_get(summary, "fix");
  const json_t *flags = alternative_with_edits(summary, false);
  if (!has(summary, "goal", "accuracy"))
    append_flags(text, flags ? flags : fix);
  else if (!append_edit(text, alternative_with_edits(summary, true)))
    append_flags(text, fix);
}

static char *tolerance_in_words(const json_t *summary) {
  static const char *const kinds[][2] = {{"relative", "rel"}, {"absolute", "abs"}};
  GString *text = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
    double size = number_at(json_object_get(summary, "suggested_tolerance"), kinds[i][0]);
    if (size > 0)
      g_string_append_printf(text, "%s--%s-tolerance %g", text->len ? " " : "", kinds[i][1], size);
  }
  return g_string_free(text, FALSE);
}

static char *cure_of(const json_t *summary) {
  const json_t *fix = json_object_get(summary, "fix");
  GString *text = g_string_new("cure: ");
  g_autofree char *tolerance = tolerance_in_words(summary);
  const CauseInfo *gravest = gravest_cause(summary);
  bool hides_undefined = gravest->sanitizer && json_is_object(fix);
  if (hides_undefined || (has(summary, "severity", "noise") && *tolerance)) {
    if (hides_undefined)
      g_string_append(text, gravest->advice);
    else
      g_string_append_printf(text, "accept it with %s", tolerance);
    if (json_is_object(fix)) {
      g_string_append(text, "; or, for equal bits, ");
      append_remedy(text, summary);
    }
  } else if (json_is_object(json_object_get(summary, "failure")) && !fix_makes_test_pass(summary)) {
    g_string_append(text,
                    "none for this build; the test relies on its rounding, so loosen the test");
  } else if (json_is_object(fix)) {
    append_remedy(text, summary);
    const json_t *kept = json_object_get(json_object_get(fix, "speed"), "kept");
    if (has(summary, "goal", "accuracy") && json_is_number(kept))
      g_string_append_printf(text, "; the digits then return, at %.0f%% of the speed",
                             100 * json_number_value(kept));
    else if (has(summary, "goal", "accuracy"))
      g_string_append(text, "; the digits then return");
    else if (fix_makes_test_pass(summary))
      g_string_append(text, "; the test then passes");
    else
      g_string_append(text, has(summary, "goal", "pass") ? "; the exit status then agrees"
                                                         : "; the results then agree");
  } else if (gravest->advice && (gravest->sanitizer || !first_of(summary, "side_fixes"))) {
    g_string_append_printf(text, "none was verified; %s", gravest->advice);
  } else {
    g_string_append(text, first_of(summary, "side_fixes")
                              ? "none for the whole difference; the flags below remove a part"
                              : "none was verified");
  }
  return g_string_free(text, FALSE);
}

/* Where outputs differ in a way that the goal is not after. */
static json_t *headline_of_met_goal(const json_t *summary, const char *matters) {
  bool is_known = json_is_false(json_object_get(summary, "misses_goal"));
  const char *finding = !is_known                      ? "cannot tell whether digits were lost"
                        : has(summary, "goal", "pass") ? "the exit status is the same"
                                                       : "no digits were lost";
  return json_pack("{so so ss}", "matters", json_text(matters), "cause",
                   json_sprintf("cause: not searched, as %s", finding), "cure",
                   is_known ? "cure: none is needed for this goal; --goal bits finds what differs"
                            : "cure: leave outputs without a verdict out with --ignore, or use "
                              "--goal bits");
}

json_t *headline_of(const json_t *summary, const json_t *program) {
  if (!json_is_true(json_object_get(summary, "deviates")))
    return json_null();
  g_autofree char *against = terminal_baseline(program);
  g_autofree char *matters = matters_of(summary, against);
  if (!record_deviates(program))
    return headline_of_met_goal(summary, matters);
  if (record_context(program, "detect_only"))
    return json_pack("{so ss ss}", "matters", json_text(matters), "cause",
                     "cause: not searched, as --bisect only detects", "cure",
                     "cure: run again without --bisect to find one");
  g_autofree char *cause = cause_of(summary, program);
  g_autofree char *cure = cure_of(summary);
  return json_pack("{so so so}", "matters", json_text(matters), "cause", json_text(cause), "cure",
                   json_text(cure));
}
