/* The part of the terminal report on where digits are lost. */
#include "records/record.h"
#include "reports/terminal.h"

enum { SHOWN = 3 };

static char *what_happens(const json_t *context) {
  const char *kind = shown_text(context, "kind");
  const char *output = shown_text(context, "output");
  if (g_str_equal(kind, "branch"))
    return g_strdup_printf("rounding can turn a comparison, which changes %.60s", output);
  if (g_str_equal(kind, "conversion"))
    return g_strdup_printf("rounding can give another integer, which changes %.60s", output);
  if (g_str_equal(kind, "nan"))
    return g_strdup_printf("rounding can give a NaN or an infinity, which changes %.60s", output);
  return g_strdup_printf("cancellation costs %.60s %.0f digits", output,
                         json_number_value(json_object_get(context, "digits_lost")));
}

/* Its source has then been quoted already. */
static bool is_a_culprit(const json_t *records, const json_t *context) {
  g_autoptr(json_t) culprits = records_about(records, "culprit");
  for (size_t i = 0; i < json_array_size(culprits); i++) {
    const json_t *culprit = json_array_get(culprits, i);
    if (json_equal(record_context(culprit, "file"), json_object_get(context, "file")) &&
        json_equal(json_array_get(record_context(culprit, "lines"), 0),
                   json_object_get(context, "line")))
      return true;
  }
  return false;
}

void terminal_amplifiers(FILE *stream, const json_t *records) {
  g_autoptr(json_t) found = records_about(records, "amplifier");
  size_t count = json_array_size(found);
  if (!count)
    return;
  styled(stream, STYLE_BOLD, "where digits are lost:\n");
  for (size_t i = 0; i < MIN(count, SHOWN); i++) {
    const json_t *context = json_object_get(json_array_get(found, i), "context");
    g_autofree char *what = what_happens(context);
    styled(stream, STYLE_BOLD, "  %s:%d: ", shown_text(context, "file"),
           json_get_int(context, "line"));
    styled(stream, STYLE_PLAIN, "in '%.60s', %s", shown_text(context, "function"), what);
    if (json_get_text(context, "inside"))
      styled(stream, STYLE_FAINT, " (inside %.40s)", json_get_text(context, "inside"));
    styled(stream, STYLE_PLAIN, "\n");
    const char *text = shown_text(json_array_get(json_object_get(context, "source"), 0), "text");
    if (i == 0 && *text && !is_a_culprit(records, context))
      styled(stream, STYLE_PLAIN, "%5d | %s\n", json_get_int(context, "line"), text);
  }
  if (count > SHOWN)
    styled(stream, STYLE_FAINT, "  and %zu more lines, in --json\n", count - SHOWN);
}
