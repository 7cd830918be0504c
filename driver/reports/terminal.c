#include "reports/terminal.h"

#include "records/record.h"
#include "reports/headline.h"
#include "reports/summary.h"
#include "support/mechanisms.h"
#include "support/process.h"

enum { SHOWN_NAMES = 3 };

const char *shown_text(const json_t *object, const char *key) {
  const char *text = json_get_text(object, key);
  return text ? text : "";
}

static bool is_across(const json_t *summary) {
  return strcmp(shown_text(summary, "baseline"), "across-compiler") == 0;
}

const char *baseline_word(const json_t *summary) {
  return is_across(summary) ? "baseline" : "strict";
}

static void print_note(FILE *stream, const char *label, const char *text) {
  styled(stream, STYLE_BOLD, "%s: ", label);
  styled(stream, STYLE_PLAIN, "%s\n", text);
}

static G_GNUC_PRINTF(2, 3) void note(FILE *stream, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  print_note(stream, "note", text);
}

Style style_of_severity(const char *severity) {
  return g_str_equal(severity, "significant") ? STYLE_BAD
         : g_str_equal(severity, "noise")     ? STYLE_GOOD
                                              : STYLE_DOUBT;
}

/* Each starts with a label and a colon. */
static void print_headline(FILE *stream, const json_t *summary) {
  static const char *const keys[] = {"matters", "cause", "cure"};
  for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
    const char *text = shown_text(json_object_get(summary, "headline"), keys[i]);
    int label = (int)strcspn(text, ":");
    styled(stream, i ? STYLE_BOLD : style_of_severity(shown_text(summary, "severity")), "%.*s",
           label, text);
    styled(stream, STYLE_PLAIN, "%s\n", text + label);
  }
}

static void print_mechanisms(FILE *stream, const json_t *summary) {
  static const char *const roles[][2] = {{"cause", "cause"},
                                         {"redundant", "sufficient alone"},
                                         {"joint", "joint cause"},
                                         {"enabler", "only an enabler"}};
  const json_t *role_of = json_object_get(summary, "roles");
  for (size_t role = 0; role < G_N_ELEMENTS(roles); role++) {
    FOR_EACH_MECHANISM (mechanism, BMOA_ALL_MECHANISMS) {
      const MechanismInfo *info = &mechanism_table[mechanism];
      if (strcmp(shown_text(role_of, info->name), roles[role][0]) != 0)
        continue;
      styled(stream, STYLE_BOLD, "%s: ", roles[role][1]);
      styled(stream, STYLE_PLAIN, "%s (%s)\n", info->name, info->meaning);
    }
  }
  g_autofree char *files = list_in_words(json_object_get(summary, "files"), NULL, SHOWN_NAMES);
  if (!terminal_causes(stream, summary) && json_object_size(role_of) == 0)
    print_note(stream, "cause",
               strcmp(shown_text(summary, "mechanism"), "ambiguous") == 0
                   ? "ambiguous (several mechanisms act, but no single one makes a difference)"
                   : "unknown (no controlled pair supports a mechanism)");
  if (*files && json_array_size(json_object_get(summary, "culprits")) == 0)
    print_note(stream, "in", files);
}

static void print_first_nan(FILE *stream, const json_t *summary) {
  const json_t *origin = json_object_get(summary, "first_nan");
  if (!origin)
    return;
  const char *value = g_str_equal(shown_text(origin, "value"), "nan") ? "NaN" : "infinity";
  const char *side =
      g_str_equal(shown_text(origin, "side"), "candidate") ? "candidate" : baseline_word(summary);
  styled(stream, STYLE_BOLD, "%s:%d: ", shown_text(origin, "file"), json_get_int(origin, "line"));
  if (g_str_equal(shown_text(origin, "shown_by"), "order"))
    styled(
        stream, STYLE_PLAIN,
        "the first %s that only the %s build makes arises here, in '%.100s' (not followed to %s)\n",
        value, side, shown_text(origin, "function"), shown_text(origin, "output"));
  else
    styled(stream, STYLE_PLAIN,
           "the %s that the %s build puts out as %s first arises here, in '%.100s'\n", value, side,
           shown_text(origin, "output"), shown_text(origin, "function"));
}

static void print_flags(FILE *stream, const json_t *remedy) {
  const json_t *entries = json_object_get(remedy, "compile_flags");
  for (size_t i = 0; i < json_array_size(entries); i++) {
    const json_t *entry = json_array_get(entries, i);
    styled(stream, STYLE_PLAIN, "  compile: %s", shown_text(entry, "flags"));
    styled(stream, STYLE_FAINT, json_array_size(entries) > 1 ? "  # %s\n" : "\n",
           shown_text(entry, "compiler"));
  }
  if (json_get_text(remedy, "link_flags"))
    styled(stream, STYLE_PLAIN, "  link: %s\n", json_get_text(remedy, "link_flags"));
}

static void print_alternative(FILE *stream, const json_t *remedy) {
  const json_t *edits = json_object_get(remedy, "edits");
  const json_t *pragmas = json_object_get(json_array_get(edits, 0), "pragmas");
  g_autofree char *files = list_in_words(json_object_get(remedy, "only_files"), NULL, SHOWN_NAMES);
  g_autofree char *functions = list_in_words(edits, "function", SHOWN_NAMES);
  styled(stream, STYLE_BOLD, "or, verified too: ");
  const char *attribute = json_get_text(json_array_get(edits, 0), "attribute");
  if (json_array_size(edits) > 1)
    styled(stream, STYLE_PLAIN, "%s %s (--json lists them)\n",
           attribute ? "attributes on" : "pragmas in", functions);
  else if (attribute)
    styled(stream, STYLE_PLAIN, "define '%s' with\n", functions);
  else if (edits)
    styled(stream, STYLE_PLAIN, "start the body of '%s' with\n", functions);
  else
    styled(stream, STYLE_PLAIN, "without the plugin%s%s\n", *files ? ", for " : "", files);
  for (size_t i = 0; json_array_size(edits) == 1 && i < json_array_size(pragmas); i++)
    styled(stream, STYLE_PLAIN, "  #pragma %s\n", json_string_value(json_array_get(pragmas, i)));
  if (attribute && json_array_size(edits) == 1)
    styled(stream, STYLE_PLAIN, "  %s\n", attribute);
  print_flags(stream, remedy);
}

const char *what_returns(const json_t *summary) {
  if (g_str_equal(shown_text(summary, "goal"), "accuracy"))
    return "no digits are lost";
  if (g_str_equal(shown_text(summary, "goal"), "pass"))
    return fix_makes_test_pass(summary) ? "the test passes" : "the exit status is the baseline's";
  return is_across(summary) ? "both sides agree" : "strict's outputs return";
}

static void print_fix(FILE *stream, const json_t *summary) {
  const json_t *fix = json_object_get(summary, "fix");
  if (!json_is_object(fix))
    return;
  styled(stream, STYLE_BOLD, "\nfix, verified by a rebuild: ");
  styled(stream, STYLE_PLAIN, "%s with these flags added last", what_returns(summary));
  g_autofree char *files = list_in_words(json_object_get(fix, "only_files"), NULL, SHOWN_NAMES);
  styled(stream, STYLE_PLAIN, "%s%s", *files ? " for " : "", files);
  const json_t *kept = json_object_get(json_object_get(fix, "speed"), "kept");
  styled(stream, STYLE_PLAIN, kept ? ", at %.0f%% of the candidate's speed\n" : "\n",
         100 * json_number_value(kept));
  print_flags(stream, fix);
  g_autofree char *result = terminal_result_of_fix(fix);
  if (result)
    styled(stream, STYLE_PLAIN, "  %s\n", result);
  const json_t *alternatives = json_object_get(summary, "alternatives");
  for (size_t i = 0; i < json_array_size(alternatives); i++)
    print_alternative(stream, json_array_get(alternatives, i));
}

static void print_side_fixes(FILE *stream, const json_t *summary, const json_t *program) {
  const json_t *fixes = json_object_get(summary, "side_fixes");
  for (size_t i = 0; i < json_array_size(fixes); i++) {
    const json_t *fix = json_array_get(fixes, i);
    g_autofree char *files = list_in_words(json_object_get(fix, "only_files"), NULL, SHOWN_NAMES);
    styled(stream, STYLE_BOLD, "\nfor the %s side, verified by a rebuild: ",
           terminal_side(program, shown_text(fix, "side")));
    styled(stream, STYLE_PLAIN, "it gives its strict outputs with these flags added last%s%s\n",
           *files ? " for " : "", files);
    print_flags(stream, fix);
  }
}

static void print_notes_on_sides(FILE *stream, const json_t *summary, const json_t *program) {
  bool deviates = json_is_true(json_object_get(summary, "deviates"));
  g_autofree char *untried = deviates ? NULL : terminal_untried(program);
  g_autofree char *kept =
      list_in_words(record_context(program, "kept_by_strict"), NULL, SHOWN_NAMES);
  g_autofree char *alike =
      list_in_words(record_context(program, "alike"), NULL, BMOA_MECHANISM_COUNT);
  g_autofree char *restated = list_in_words(record_context(program, "restated"), NULL, SHOWN_NAMES);
  if (*restated)
    note(stream, "set aside, as they restate the run commands: %s", restated);
  if (record_context(program, "same_program"))
    note(stream, "both sides built the very same program; a flag of the build stays in force "
                 "unless the baseline undoes it");
  if (untried)
    note(stream, "%s", untried);
  if (*kept && !deviates)
    note(stream, "the strict build keeps %s, which can change values; --baseline can override it",
         kept);
  if (*alike)
    note(stream, "no cause, as it acts alike on both sides: %s", alike);
  if (record_context(program, "fix_fails"))
    note(stream, "no fix: the flags that make the sides agree spoil the good one");
}

static void print_set_aside(FILE *stream, const json_t *outputs) {
  static const char *const reasons[][2] = {
      {"spread", "counted, as the builds differ far more than they vary from run to run"},
      {"varies", "set aside, as they vary from run to run"},
      {"clock", "set aside, as they follow the clock"},
      {"build", "set aside, as they describe the build"}};
  for (size_t r = 0; r < G_N_ELEMENTS(reasons); r++) {
    g_autoptr(json_t) alike = json_array();
    for (size_t i = 0; i < json_array_size(outputs); i++)
      if (g_str_equal(shown_text(json_array_get(outputs, i), "reason"), reasons[r][0]))
        json_array_append(alike, json_array_get(outputs, i));
    g_autofree char *ids = list_in_words(alike, "id", SHOWN_NAMES);
    if (*ids)
      note(stream, "%s: %s", reasons[r][1], ids);
  }
}

void terminal_notes(FILE *stream, const json_t *summary, const json_t *program) {
  g_autofree char *undecided =
      list_in_words(json_object_get(summary, "undecided"), NULL, SHOWN_NAMES);
  g_autofree char *unhandled = list_in_words(
      json_object_get(json_object_get(summary, "shadow"), "unhandled"), "operation", SHOWN_NAMES);
  int tolerated = (int)json_integer_value(record_numerics(program, "tolerated"));
  int status = (int)json_integer_value(record_context(program, "baseline_exit_status"));
  g_autofree char *generators =
      list_in_words(record_context(program, "generators"), NULL, SHOWN_NAMES);
  print_notes_on_sides(stream, summary, program);
  if (*generators && json_is_true(json_object_get(summary, "deviates")))
    note(stream, "what the build generates was compared too: %s; generate it again after a fix",
         generators);
  if (json_get_text(summary, "unexplained"))
    note(stream, "the strict builds' difference is not fully accounted for: %.300s",
         json_get_text(summary, "unexplained"));
  else if (json_is_true(json_object_get(summary, "leftover")))
    note(stream, "a difference of unknown cause remains with every mechanism off");
  if (record_context(program, "not_localized"))
    note(stream, "not narrowed to a file: the two sides' objects could not be mixed");
  if (json_is_false(json_object_get(summary, "complete")))
    note(stream, "the time budget ended the search%s%s; run again to resume it",
         *undecided ? " before it could judge " : "", undecided);
  if (json_get_text(summary, "no_reference")) {
    g_autofree char *reason = tool_complaint(json_get_text(summary, "no_reference"));
    note(stream, "the reference cannot be built: %.400s", reason);
  }
  if (json_is_false(record_context(program, "has_values")))
    note(stream, "the program printed no number; --return or bmoa.h can name values to compare");
  if (*unhandled)
    note(stream, "the reference has no rule for %s", unhandled);
  if (tolerated)
    note(stream, "differences within the tolerance: %d", tolerated);
  print_set_aside(stream, json_object_get(summary, "set_aside"));
  if (status && !json_is_object(json_object_get(summary, "failure")))
    note(stream, "the %s run exits with status %d", baseline_word(summary), status);
}

void terminal_report(FILE *stream, const json_t *records, const char *directory) {
  g_autoptr(json_t) summary = summary_of(records);
  g_autoptr(json_t) programs = records_about(records, "program");
  const json_t *program = json_array_get(programs, 0);
  g_autofree char *against = terminal_baseline(program);
  if (json_is_true(json_object_get(summary, "deviates"))) {
    print_headline(stream, summary);
    styled(stream, STYLE_PLAIN, "\n");
    terminal_outputs(stream, summary, against);
    print_first_nan(stream, summary);
    if (record_deviates(program) && !record_context(program, "detect_only")) {
      styled(stream, STYLE_PLAIN, "\n");
      terminal_culprits(stream, records, summary);
      terminal_amplifiers(stream, records);
      print_mechanisms(stream, summary);
      print_fix(stream, summary);
      print_side_fixes(stream, summary, program);
    }
  } else {
    styled(stream, STYLE_GOOD, "no deviation: ");
    styled(stream, STYLE_PLAIN, "%d outputs compared with %s\n", json_get_int(summary, "compared"),
           against);
  }
  terminal_notes(stream, summary, program);
  styled(stream, STYLE_FAINT, "records: %s/records.jsonl\n", directory);
}
