#include "snapshot/print.h"

#include "snapshot/format.h"
#include "support/files.h"
#include "support/style.h"

/* So that a report fits a screen, findings get their details while they have room, and then one
 * line each. */
enum { DETAILED_LINES = 18, LISTED_LINES = 32, LISTED_HARMLESS = 3, WIDTH = 96 };
enum { SHOWN_MECHANISMS = 12, SHOWN_PLACES = 12, SHOWN_VALUES = 4, INPUT_LINES = 2 };

static const struct Kind {
  const char *name, *title;
  bool is_news;
} kinds[] = {{"drift", "DRIFT", true},
             {"twin", "TWIN", true},
             {"new", "NEW", true},
             {"removed", "REMOVED", true},
             {SETTING_IGNORED_PRAGMA, "PRAGMA", true},
             {"harmless", "same", false},
             {"written", "wrote", false},
             {"deleted", "deleted", false}};

typedef struct {
  FILE *stream;
  const char *root;
  bool updated;
  int lines; /* so far */
} Printer;

static const struct Kind *kind_of(const json_t *finding) {
  const struct Kind *kind = kinds;
  while (kind < kinds + G_N_ELEMENTS(kinds) - 1 &&
         g_strcmp0(kind->name, json_get_text(finding, "kind")) != 0)
    kind++;
  return kind;
}

static bool is_a(const json_t *finding, const char *kind) {
  return g_strcmp0(json_get_text(finding, "kind"), kind) == 0;
}

static const char *text_at(const json_t *object, const char *key) {
  return json_get_text(object, key) ? json_get_text(object, key) : "none";
}

static void print_line(Printer *printer, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
static void print_line(Printer *printer, Style style, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  styled(printer->stream, style, "  %s\n", text);
  printer->lines++;
}

static void append_count(GString *text, const json_t *finding, CountKind kind, const char *name) {
  const json_t *count = json_object_get(json_object_get(finding, "counts"), count_names[kind]);
  g_string_append_printf(text, "%s%s:", text->len ? "  " : "", name);
  for (const char *const *side = (const char *[]){"ref", "cur", NULL}; *side; side++)
    if (json_is_integer(json_object_get(count, *side)))
      g_string_append_printf(text, " %s=%d", *side, json_get_int(count, *side));
}

static char *file_of(const Printer *printer, const json_t *site) {
  const char *file = text_at(site, "file");
  return path_is_within(file, printer->root) ? path_relative_to(file, printer->root)
                                             : g_strdup(file);
}

/* The first lines with their text, and then all by number. */
static void print_places(Printer *printer, const json_t *finding) {
  const json_t *lines = json_object_get(finding, "lines");
  const json_t *quotes = json_object_get(finding, "quotes");
  g_autoptr(GString) all = g_string_new(NULL);
  for (size_t i = 0; i < json_array_size(lines) && i < SHOWN_PLACES; i++) {
    const json_t *site = json_array_get(lines, i);
    const char *quote = json_string_value(json_array_get(quotes, i));
    g_autofree char *file = file_of(printer, site);
    g_autofree char *cut =
        quote ? g_utf8_substring(quote, 0, MIN(WIDTH, g_utf8_strlen(quote, -1))) : NULL;
    bool has_same_file =
        i && g_str_equal(text_at(site, "file"), text_at(json_array_get(lines, i - 1), "file"));
    if (quote)
      print_line(printer, STYLE_BOLD, "%s:%d: %s%s", file, json_get_int(site, "line"), cut,
                 strlen(cut) < strlen(quote) ? "..." : "");
    g_string_append_printf(all, "%s%s%s%d", i ? ", " : "", has_same_file ? "" : file,
                           has_same_file ? "" : ":", json_get_int(site, "line"));
  }
  if (json_array_size(lines) > json_array_size(quotes))
    print_line(printer, STYLE_PLAIN, "lines: %s%s", all->str,
               json_array_size(lines) > SHOWN_PLACES ? ", ..." : "");
}

static void print_input(Printer *printer, const json_t *input) {
  g_autoptr(GString) line = g_string_new("input:");
  int lines = 1;
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach ((json_t *)input, name, value) {
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    const char *end = text;
    for (int i = 0; i < SHOWN_VALUES + !g_ascii_isdigit(text[*text == '-']) && *end; i++)
      end = strchrnul(end + 1, ' ');
    g_autofree char *part =
        g_strdup_printf(" %s = %.*s%s;", name, (int)(end - text), text, *end ? " ..." : "");
    if (line->len + strlen(part) > WIDTH && lines++ == INPUT_LINES) {
      g_string_append(line, " ...;");
      break;
    }
    if (line->len + strlen(part) > WIDTH) {
      print_line(printer, STYLE_PLAIN, "%s", line->str);
      g_string_assign(line, "      ");
    }
    g_string_append(line, part);
  }
  if (json_object_size(input))
    print_line(printer, STYLE_PLAIN, "%.*s", (int)line->len - 1, line->str);
}

static void print_proof(Printer *printer, const json_t *finding) {
  const json_t *witness = json_object_get(finding, "witness");
  const char *place = json_get_text(witness, "place");
  if (json_get_text(finding, "through"))
    print_line(printer, STYLE_PLAIN, "run through its caller %s",
               json_get_text(finding, "through"));
  if (json_get_text(finding, "unconfirmed"))
    print_line(printer, STYLE_DOUBT, "unconfirmed: %s", json_get_text(finding, "unconfirmed"));
  if (!json_is_object(witness))
    return;
  print_input(printer, json_object_get(witness, "input"));
  if (is_a(finding, "twin"))
    print_line(printer, STYLE_PLAIN, "%s: %s in %s, %s in %s", place ? place : "outcome",
               text_at(witness, "ref"), text_at(finding, "twin"), text_at(witness, "cur"),
               text_at(finding, "function"));
  else
    print_line(printer, STYLE_PLAIN, "%s: %s -> %s", place ? place : "outcome",
               text_at(witness, "ref"), text_at(witness, "cur"));
}

static void print_cause(Printer *printer, const json_t *finding) {
  g_autofree char *mechanisms =
      list_in_words(json_object_get(finding, "mechanisms"), NULL, SHOWN_MECHANISMS);
  g_autoptr(GString) counts = g_string_new(NULL);
  print_line(printer, STYLE_PLAIN, "mechanism: %s", *mechanisms ? mechanisms : "unknown");
  for (CountKind kind = 0; kind < COUNT_KINDS; kind++) {
    const json_t *count = json_object_get(json_object_get(finding, "counts"), count_names[kind]);
    if (kind != COUNT_MACHINE_FMA && json_get_int(count, "ref") != json_get_int(count, "cur"))
      append_count(counts, finding, kind, count_names[kind]);
  }
  if (counts->len)
    print_line(printer, STYLE_PLAIN, "%s", counts->str);
  const json_t *settings = json_object_get(finding, "settings");
  for (size_t i = 0; i < json_array_size(settings); i++) {
    const json_t *change = json_array_get(settings, i);
    print_line(printer, STYLE_PLAIN, "%s: %s -> %s", text_at(change, "name"),
               text_at(change, "ref"), text_at(change, "cur"));
  }
}

static void print_details(Printer *printer, const json_t *finding) {
  const json_t *change = json_object_get(finding, "change");
  if (is_a(finding, SETTING_IGNORED_PRAGMA))
    print_line(printer, STYLE_PLAIN,
               "the compiler ignored a pragma that switches contraction off; -ffp-contract=off "
               "holds for intrinsics too");
  print_places(printer, finding);
  for (size_t i = 0; i < json_array_size(change); i++) {
    const char *line = json_string_value(json_array_get(change, i));
    if (line)
      print_line(printer, *line == '-' ? STYLE_BAD : STYLE_GOOD, "%s", line);
  }
  print_proof(printer, finding);
  if (is_a(finding, "drift"))
    print_cause(printer, finding);
}

static void print_heading(Printer *printer, const json_t *finding, bool stands_alone) {
  const struct Kind *kind = kind_of(finding);
  bool blocks = json_is_true(json_object_get(finding, "blocking"));
  const char *note = json_get_text(finding, "note");
  if (stands_alone && !note && json_is_object(json_object_get(finding, "witness")))
    note = "other bits";
  if (stands_alone && !note && json_get_text(finding, "unconfirmed"))
    note = "unconfirmed";
  g_autoptr(GString) middle = g_string_new(NULL);
  if (is_a(finding, "twin"))
    g_string_printf(middle, "against %s", text_at(finding, "twin"));
  else
    append_count(middle, finding, COUNT_MACHINE_FMA, "FMAs");
  styled(printer->stream,
         blocks          ? STYLE_BAD
         : kind->is_news ? STYLE_DOUBT
                         : STYLE_FAINT,
         "%-8s ", kind->title);
  styled(printer->stream, STYLE_BOLD, "%s", text_at(finding, "function"));
  styled(printer->stream, STYLE_PLAIN, "  %s  (%s%s)%s%s\n", middle->str,
         text_at(finding, "source"),
         kind->is_news && !blocks && !printer->updated ? ", advisory" : "", note ? "  " : "",
         note ? note : "");
  printer->lines++;
}

typedef enum { GROUP_BLOCKING, GROUP_ADVISORY, GROUP_HARMLESS, GROUP_FILES, GROUPS } Group;

static Group group_of(const json_t *finding) {
  return json_is_true(json_object_get(finding, "blocking")) ? GROUP_BLOCKING
         : kind_of(finding)->is_news                        ? GROUP_ADVISORY
         : is_a(finding, "harmless")                        ? GROUP_HARMLESS
                                                            : GROUP_FILES;
}

/* Returns how many findings it has. */
static int print_group(Printer *printer, const json_t *findings, Group group) {
  int count = 0;
  int hidden = 0;
  for (size_t i = 0; i < json_array_size(findings); i++) {
    const json_t *finding = json_array_get(findings, i);
    if (group_of(finding) != group)
      continue;
    count++;
    if (group != GROUP_FILES &&
        (printer->lines >= LISTED_LINES || (group == GROUP_HARMLESS && count > LISTED_HARMLESS))) {
      hidden++;
      continue;
    }
    bool is_detailed = group <= GROUP_ADVISORY && printer->lines < DETAILED_LINES;
    print_heading(printer, finding, !is_detailed);
    if (is_detailed)
      print_details(printer, finding);
  }
  if (hidden)
    styled(printer->stream, STYLE_FAINT,
           "... and %d more %s; --json has all, and --function NAME shows one\n", hidden,
           (const char *[]){"that block", "advisory", "with the same results"}[group]);
  return count;
}

static void print_totals(const Printer *printer, const json_t *answer, const int counts[GROUPS]) {
  int functions = json_get_int(answer, "functions");
  int twins = json_get_int(answer, "twins");
  const char *plural = functions == 1 ? "" : "s";
  g_autoptr(GString) run = g_string_new(NULL);
  if (json_is_integer(json_object_get(answer, "run")))
    g_string_printf(run, "; %d run", json_get_int(answer, "run"));
  if (twins)
    g_string_append_printf(run, ", and %d pair%s of twins", twins, twins == 1 ? "" : "s");
  if (printer->updated)
    styled(printer->stream, STYLE_BOLD, "%d snapshot%s up to date%s.\n", functions, plural,
           run->str);
  else if (!counts[GROUP_BLOCKING] && !counts[GROUP_ADVISORY])
    styled(printer->stream, STYLE_GOOD, "No drift in %d function%s%s.\n", functions, plural,
           run->str);
  else
    styled(printer->stream, STYLE_BOLD,
           "%d blocking and %d advisory in %d function%s%s. `bmoa snapshot update` accepts %s.\n",
           counts[GROUP_BLOCKING], counts[GROUP_ADVISORY], functions, plural, run->str,
           twins ? "drift, but not twins that differ" : "the changes");
}

void snapshot_print(FILE *stream, const json_t *answer, const char *root, bool updated) {
  Printer printer = {stream, root, updated, 0};
  int counts[GROUPS];
  for (Group group = 0; group < GROUPS; group++)
    counts[group] = print_group(&printer, json_object_get(answer, "findings"), group);
  print_totals(&printer, answer, counts);
}
