#include "support/style.h"

#include <unistd.h>

static bool wants_colour(FILE *stream) {
  const char *refusal = g_getenv("NO_COLOR");
  return isatty(fileno(stream)) && !(refusal && *refusal) && g_strcmp0(g_getenv("TERM"), "dumb");
}

static size_t trailing_line_feeds(const char *format) {
  size_t length = strlen(format);
  size_t count = 0;
  while (count < length && format[length - 1 - count] == '\n')
    count++;
  return count;
}

void styled(FILE *stream, Style style, const char *format, ...) {
  static const char *const codes[] = {[STYLE_BOLD] = "1",
                                      [STYLE_BAD] = "1;31",
                                      [STYLE_GOOD] = "1;32",
                                      [STYLE_DOUBT] = "1;35",
                                      [STYLE_FAINT] = "2"};
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *raw = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *text = g_utf8_make_valid(raw, -1);
  const char *start = text + strspn(format, "\n");
  const char *end = MAX(start, text + strlen(text) - trailing_line_feeds(format));
  bool coloured = style != STYLE_PLAIN && wants_colour(stream);

  fwrite(text, 1, (size_t)(start - text), stream);
  if (coloured)
    fprintf(stream, "\033[%sm", codes[style]);
  for (const char *at = start; at < end; at = g_utf8_next_char(at)) {
    if (*at != '\t' && g_unichar_iscntrl(g_utf8_get_char(at)))
      fprintf(stream, *at == '\n' ? "\\n" : "\\x%02x", g_utf8_get_char(at));
    else
      fwrite(at, 1, (size_t)(g_utf8_next_char(at) - at), stream);
  }
  fputs(coloured ? "\033[0m" : "", stream);
  fputs(end, stream);
}

Style style_of_outcome(const char *outcome) {
  if (g_strcmp0(outcome, "degradation") == 0)
    return STYLE_BAD;
  return g_strcmp0(outcome, "improvement") == 0 ? STYLE_GOOD : STYLE_DOUBT;
}

char *list_in_words(const json_t *array, const char *key, size_t most) {
  GString *words = g_string_new(NULL);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) texts = g_ptr_array_new();
  for (size_t i = 0; i < json_array_size(array); i++) {
    const json_t *item = json_array_get(array, i);
    const char *text = key ? json_get_text(item, key) : json_string_value(item);
    if (!text || g_hash_table_add(seen, (char *)text))
      g_ptr_array_add(texts, (char *)(text ? text : "?"));
  }
  size_t count = texts->len;
  for (size_t i = 0; i < MIN(count, most); i++) {
    if (i > 0)
      g_string_append(words, i + 1 == count ? " and " : ", ");
    g_string_append(words, texts->pdata[i]);
  }
  if (count > most)
    g_string_append_printf(words, " and %zu more", count - most);
  return g_string_free(words, FALSE);
}
