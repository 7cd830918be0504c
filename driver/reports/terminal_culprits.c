#include "records/record.h"
#include "reports/summary.h"
#include "reports/terminal.h"

/* What one screen has room for. With more culprits than `DETAILED`, each gets one line. */
enum { DETAILED = 2, LISTED = 8, SHOWN_LINES = 3, SHOWN_REWRITES = 2, MAX_EXPRESSION = 60 };

/* Mere enablers are left to the list of causes below. */
static char *mechanisms_in_words(const json_t *context, const json_t *roles) {
  g_autoptr(json_t) causes = json_array();
  const json_t *names = json_object_get(context, "mechanisms");
  for (size_t i = 0; i < json_array_size(names); i++) {
    json_t *name = json_array_get(names, i);
    if (g_strcmp0(json_get_text(roles, json_string_value(name)), "enabler") != 0)
      json_array_append(causes, name);
  }
  return list_in_words(json_array_size(causes) ? causes : names, NULL, 4);
}

static void print_heading(FILE *stream, const json_t *program, const json_t *record,
                          const json_t *roles) {
  const json_t *context = json_object_get(record, "context");
  const json_t *first = json_array_get(json_object_get(context, "lines"), 0);
  int line = (int)json_integer_value(first);
  const char *outcome = shown_text(record, "outcome");
  const char *label = shown_text(record, "mechanism");
  g_autofree char *mechanisms = mechanisms_in_words(context, roles);
  styled(stream, STYLE_BOLD, "%s:", shown_text(context, "file"));
  styled(stream, STYLE_BOLD, line ? "%d: " : " ", line);
  styled(stream, style_of_outcome(outcome),
         "%s: ", strcmp(outcome, "unknown") == 0 ? "deviation" : outcome);
  styled(stream, STYLE_BOLD, "%s%s in ", strcmp(label, "ambiguous") == 0 ? "some of " : "",
         strcmp(label, "mixed") == 0 || strcmp(label, "ambiguous") == 0 ? mechanisms : label);
  if (json_get_text(context, "function"))
    styled(stream, STYLE_BOLD, "'%.100s'", json_get_text(context, "function"));
  else
    styled(stream, STYLE_BOLD, "this file");
  if (json_is_true(json_object_get(context, "holds_inlined")))
    styled(stream, STYLE_BOLD, " or code inlined into it");
  const char *side = json_get_text(context, "side");
  if (side)
    styled(stream, STYLE_BOLD, g_str_equal(side, "both") ? ", on %s sides" : ", on the %s side",
           terminal_side(program, side));
  /* An outcome is always the candidate's. */
  if (g_strcmp0(side, "baseline") == 0 && !g_str_equal(outcome, "neutral") &&
      !g_str_equal(outcome, "unknown"))
    styled(stream, STYLE_PLAIN, " (the %s accurate)",
           g_str_equal(outcome, "degradation") ? "more" : "less");
  bool only_rewritten = line && json_is_false(json_object_get(context, "lines_searched"));
  styled(stream, STYLE_FAINT, "%s\n", only_rewritten ? " (rewritten lines, not searched)" : "");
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

static bool is_among(const json_t *lines, int number) {
  for (size_t i = 0; i < json_array_size(lines); i++)
    if (json_integer_value(json_array_get(lines, i)) == number)
      return true;
  return false;
}

static char *shortened(const char *text) {
  if (g_utf8_strlen(text, -1) <= MAX_EXPRESSION)
    return g_strdup(text);
  g_autofree char *start = g_utf8_substring(text, 0, MAX_EXPRESSION);
  return g_strconcat(start, "...", NULL);
}

/* Those on the culprit's lines come first. */
static void print_rewrites(FILE *stream, const json_t *rewrites, const json_t *lines) {
  int shown = 0;
  for (int on_line = 1; on_line >= 0; on_line--) {
    for (size_t i = 0; i < json_array_size(rewrites) && shown < SHOWN_REWRITES; i++) {
      const json_t *rewrite = json_array_get(rewrites, i);
      if (!json_get_text(rewrite, "after") ||
          is_among(lines, json_get_int(rewrite, "line")) != on_line)
        continue;
      g_autofree char *before = shortened(shown_text(rewrite, "before"));
      g_autofree char *after = shortened(shown_text(rewrite, "after"));
      styled(stream, STYLE_FAINT, "  corroborating, %s: ", shown_text(rewrite, "pass"));
      styled(stream, STYLE_PLAIN, "%s  ->  %s\n", before, after);
      shown++;
    }
  }
}

static void print_details(FILE *stream, const json_t *record) {
  const json_t *lines = record_context(record, "lines");
  size_t count = json_array_size(lines);
  for (size_t i = 0; i < MIN(count, SHOWN_LINES); i++)
    print_source_line(stream, record_context(record, "source"),
                      (int)json_integer_value(json_array_get(lines, i)));
  if (count > SHOWN_LINES)
    styled(stream, STYLE_PLAIN, "      | and %zu more lines\n", count - SHOWN_LINES);
  print_rewrites(stream, json_object_get(record_evidence(record, "corroborating"), "rewrites"),
                 lines);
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

void terminal_culprits(FILE *stream, const json_t *records, const json_t *roles) {
  g_autoptr(json_t) culprits = culprit_records(records);
  g_autoptr(json_t) programs = records_about(records, "program");
  size_t count = json_array_size(culprits);
  for (size_t i = 0; i < MIN(count, LISTED); i++) {
    print_heading(stream, json_array_get(programs, 0), json_array_get(culprits, i), roles);
    if (count <= DETAILED || i == 0)
      print_details(stream, json_array_get(culprits, i));
    if (i < DETAILED)
      print_instantiation(stream, json_array_get(culprits, i));
  }
  if (count > LISTED)
    styled(stream, STYLE_PLAIN, "and %zu culprits with smaller effects\n", count - LISTED);
}
