#include "snapshot/print.h"

#include "snapshot/format.h"
#include "support/files.h"
#include "support/style.h"

enum { SHOWN_DIFF_LINES = 80, SHOWN_MECHANISMS = 12 };

static const struct Kind {
  const char *name, *title;
  bool is_news;
} kinds[] = {{"drift", "DRIFT", true},     {"new", "NEW", true},
             {"removed", "REMOVED", true}, {SETTING_IGNORED_PRAGMA, "PRAGMA", true},
             {"written", "wrote", false},  {"deleted", "deleted", false}};

static const struct Kind *kind_of(const json_t *finding) {
  const struct Kind *kind = kinds;
  while (kind < kinds + G_N_ELEMENTS(kinds) - 1 &&
         g_strcmp0(kind->name, json_get_text(finding, "kind")) != 0)
    kind++;
  return kind;
}

static void print_count(FILE *stream, const json_t *finding, CountKind kind, const char *name) {
  const json_t *count = json_object_get(json_object_get(finding, "counts"), count_names[kind]);
  styled(stream, STYLE_PLAIN, "  %s:", name);
  for (const char *const *side = (const char *[]){"ref", "cur", NULL}; *side; side++)
    if (json_is_integer(json_object_get(count, *side)))
      styled(stream, STYLE_PLAIN, " %s=%d", *side, json_get_int(count, *side));
}

static void print_lines(FILE *stream, const json_t *lines, const char *root) {
  const char *previous = NULL;
  for (size_t i = 0; i < json_array_size(lines); i++) {
    const char *file = json_get_text(json_array_get(lines, i), "file");
    g_autofree char *shown =
        path_is_within(file, root) ? path_relative_to(file, root) : g_strdup(file);
    styled(stream, STYLE_PLAIN, "%s", previous ? ", " : "  lines: ");
    if (g_strcmp0(file, previous) != 0)
      styled(stream, STYLE_PLAIN, "%s:", shown);
    styled(stream, STYLE_PLAIN, "%d", json_get_int(json_array_get(lines, i), "line"));
    previous = file;
  }
  if (previous)
    styled(stream, STYLE_PLAIN, "\n");
}

static void print_diff(FILE *stream, const char *diff) {
  g_auto(GStrv) lines = g_strsplit(diff, "\n", SHOWN_DIFF_LINES + 1);
  for (int i = 0; lines[i] && *lines[i]; i++) {
    if (i == SHOWN_DIFF_LINES)
      styled(stream, STYLE_FAINT, "... --json has the whole diff\n");
    else
      styled(stream,
             *lines[i] == '-'   ? STYLE_BAD
             : *lines[i] == '+' ? STYLE_GOOD
                                : STYLE_PLAIN,
             "%s\n", lines[i]);
  }
}

static const char *setting_text(const json_t *change, const char *side) {
  return json_get_text(change, side) ? json_get_text(change, side) : "none";
}

static void print_drift(FILE *stream, const json_t *finding, const char *root) {
  g_autofree char *mechanisms =
      list_in_words(json_object_get(finding, "mechanisms"), NULL, SHOWN_MECHANISMS);
  styled(stream, STYLE_PLAIN, "  mechanism: %s\n", *mechanisms ? mechanisms : "unknown");
  print_lines(stream, json_object_get(finding, "lines"), root);
  for (CountKind kind = 0; kind <= COUNT_CONTRACTABLE; kind++)
    print_count(stream, finding, kind, count_names[kind]);
  styled(stream, STYLE_PLAIN, "\n");
  const json_t *settings = json_object_get(finding, "settings");
  for (size_t i = 0; i < json_array_size(settings); i++) {
    const json_t *change = json_array_get(settings, i);
    styled(stream, STYLE_PLAIN, "  %s: %s -> %s\n", json_get_text(change, "name"),
           setting_text(change, "ref"), setting_text(change, "cur"));
  }
  if (json_get_text(finding, "diff"))
    print_diff(stream, json_get_text(finding, "diff"));
}

static void print_finding(FILE *stream, const json_t *finding, const char *root) {
  const struct Kind *kind = kind_of(finding);
  bool blocks = json_is_true(json_object_get(finding, "blocking"));
  styled(stream,
         blocks          ? STYLE_BAD
         : kind->is_news ? STYLE_DOUBT
                         : STYLE_FAINT,
         "%-8s ", kind->title);
  styled(stream, STYLE_BOLD, "%s", json_get_text(finding, "function"));
  print_count(stream, finding, COUNT_MACHINE_FMA, "FMAs");
  styled(stream, STYLE_PLAIN, "  (%s%s)\n", json_get_text(finding, "source"),
         kind->is_news && !blocks ? ", advisory" : "");
  if (g_str_equal(kind->name, "drift")) {
    print_drift(stream, finding, root);
  } else if (g_str_equal(kind->name, SETTING_IGNORED_PRAGMA)) {
    styled(stream, STYLE_PLAIN,
           "  the compiler ignored a pragma that switches contraction off; "
           "-ffp-contract=off holds for intrinsics too\n");
    print_lines(stream, json_object_get(finding, "lines"), root);
  }
}

void snapshot_print(FILE *stream, const json_t *answer, const char *root, bool updated) {
  const json_t *findings = json_object_get(answer, "findings");
  int blocking = 0;
  for (size_t i = 0; i < json_array_size(findings); i++) {
    print_finding(stream, json_array_get(findings, i), root);
    blocking += json_is_true(json_object_get(json_array_get(findings, i), "blocking"));
  }
  int functions = json_get_int(answer, "functions");
  const char *plural = functions == 1 ? "" : "s";
  if (updated)
    styled(stream, STYLE_BOLD, "%d snapshot%s up to date.\n", functions, plural);
  else if (!json_array_size(findings))
    styled(stream, STYLE_GOOD, "No drift in %d function%s.\n", functions, plural);
  else
    styled(stream, STYLE_BOLD,
           "%d blocking and %d advisory in %d function%s. "
           "`bmoa snapshot update` accepts the changes.\n",
           blocking, (int)json_array_size(findings) - blocking, functions, plural);
}
