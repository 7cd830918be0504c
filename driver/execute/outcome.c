#include "execute/outcome.h"

enum { BRIEFS_PER_LINE = 48 };

guint64 take_number(const char **text, unsigned base) {
  char *end = NULL;
  guint64 number = g_ascii_strtoull(*text, &end, base);
  *text = end + (*end != '\0');
  return number;
}

Value take_value(const char **text) {
  Value value = {.region = (unsigned)take_number(text, 10)};
  value.offset = (gint64)take_number(text, 10);
  value.bits = take_number(text, 16);
  return value;
}

void outcome_read_results(const char *text, Outcome *outcome) {
  outcome->digest = (guint32)take_number(&text, 16);
  outcome->values = take_number(&text, 10);
  while (*text && outcome->sample_count < G_N_ELEMENTS(outcome->samples))
    outcome->samples[outcome->sample_count++] = take_value(&text);
}

static char *format_whole(const Outcome *outcome) {
  if (outcome->end)
    return g_strdup_printf("%u -", outcome->number);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%u %08x %" G_GUINT64_FORMAT, outcome->number, outcome->digest,
                  outcome->values);
  for (const Value *value = outcome->samples; value < outcome->samples + outcome->sample_count;
       value++)
    g_string_append_printf(text, " %u:%" G_GINT64_FORMAT "=%" G_GINT64_MODIFIER "x", value->region,
                           value->offset, value->bits);
  return g_string_free(text, FALSE);
}

/* Inputs that are left out have dots. */
GStrv outcomes_format(const GArray *outcomes) {
  g_autoptr(GString) text = g_string_new(NULL);
  guint32 next = 0;
  guint32 line_end = 0;
  FOR_EACH (const Outcome, outcome, outcomes) {
    if (outcome->number < CALL_BULK_INPUTS) {
      g_autofree char *line =
          !outcome->end || outcome->end == END_NOT_IN_PLACE ? format_whole(outcome) : NULL;
      g_string_append_printf(text, "%s%s", line ? "\n" : "", line ? line : "");
    } else if (!outcome->end) {
      if (outcome->number >= line_end) {
        g_string_append_printf(text, "\n%u+ ", next = outcome->number);
        line_end = next + BRIEFS_PER_LINE;
      }
      while (next++ < outcome->number)
        g_string_append(text, "..");
      g_string_append_printf(text, "%02x", (guint8)outcome->digest);
    }
  }
  return g_strsplit(text->str + (text->len > 0), "\n", 0);
}

static bool parse_briefs(const char *text, guint32 number, GArray *outcomes) {
  for (; *text; text += 2, number++) {
    if (g_str_has_prefix(text, ".."))
      continue;
    if (!g_ascii_isxdigit(text[0]) || !g_ascii_isxdigit(text[1]))
      return false;
    Outcome outcome = {
        number,
        .digest = (guint32)(g_ascii_xdigit_value(text[0]) * 16 + g_ascii_xdigit_value(text[1])),
        .is_brief = true};
    g_array_append_val(outcomes, outcome);
  }
  return true;
}

bool outcomes_parse(const char *line, GArray *outcomes) {
  const char *rest = line;
  Outcome outcome = {.number = (guint32)take_number(&rest, 10)};
  if (rest > line && g_str_has_prefix(rest - 1, "+ "))
    return parse_briefs(rest + 1, outcome.number, outcomes);
  outcome.end = *rest == '-' ? END_NOT_IN_PLACE : END_RETURNED;
  outcome_read_results(outcome.end ? "" : rest, &outcome);
  g_array_append_val(outcomes, outcome);
  g_autofree char *again = format_whole(&outcome);
  return g_str_equal(again, line);
}
