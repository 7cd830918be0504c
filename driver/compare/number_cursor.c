#include "compare/number_cursor.h"

#include "compare/text_scan.h"

NumberCursor number_cursor_new(GBytes *content, const TextMasks *masks) {
  Span text = span_of(content);
  return (NumberCursor){content, masks, count_newlines(text), .after_line = text};
}

void number_cursor_clear(NumberCursor *cursor) {
  g_bytes_unref(cursor->content);
  g_free(cursor->masked);
  *cursor = (NumberCursor){0};
}

static void rewind_line(NumberCursor *cursor) {
  cursor->taken = cursor->position = 0;
  cursor->label = cursor->wording;
  cursor->number = (Span){0};
  cursor->after_number = cursor->text;
}

bool number_cursor_to_line(NumberCursor *cursor, size_t line) {
  if (line == cursor->line)
    return true;
  Span whole = span_of(cursor->content);
  for (; cursor->line && cursor->line >= line; cursor->line--) {
    const char *end = memrchr(whole.data, '\n', (size_t)(cursor->after_line.data - whole.data) - 1);
    cursor->after_line = span_between(end ? end + 1 : whole.data, span_end(whole));
  }
  for (; cursor->line < line; cursor->line++)
    if (!span_take_line(&cursor->after_line, &cursor->text))
      return false;
  g_free(cursor->masked);
  cursor->masked = cursor->masks ? text_masks_apply(cursor->masks, cursor->text, line) : NULL;
  if (cursor->masked)
    cursor->text = span_of_text(cursor->masked);
  cursor->wording = wording_hash(cursor->text);
  cursor->number_count = 0;
  for (Span rest = cursor->text, number; next_number(&rest, &number);)
    cursor->number_count++;
  rewind_line(cursor);
  return true;
}

static bool has_letter(Span words) {
  for (size_t i = 0; i < words.size; i++)
    if (g_ascii_isalpha(words.data[i]) || (guchar)words.data[i] >= 0x80)
      return true;
  return false;
}

static bool take_number(NumberCursor *cursor) {
  const char *start = cursor->after_number.data;
  if (!next_number(&cursor->after_number, &cursor->number))
    return false;
  Span words = without_padding(span_between(start, cursor->number.data));
  bool is_labelled = has_letter(words);
  cursor->label = is_labelled ? hash_span(cursor->wording, words) : cursor->label;
  cursor->position = is_labelled || !cursor->taken ? 0 : cursor->position + 1;
  cursor->taken++;
  return true;
}

bool number_cursor_to_offset(NumberCursor *cursor, size_t offset) {
  const char *wanted = cursor->text.data + MIN(offset, cursor->text.size);
  if (cursor->taken && cursor->number.data > wanted)
    rewind_line(cursor);
  while (!cursor->taken || cursor->number.data < wanted)
    if (!take_number(cursor))
      return false;
  return cursor->number.data == wanted;
}

bool number_cursor_follow(NumberCursor *cursor, const NumberCursor *model) {
  if (!cursor->content || cursor->line_count != model->line_count ||
      !number_cursor_to_line(cursor, model->line) || cursor->wording != model->wording ||
      cursor->number_count != model->number_count)
    return false;
  if (cursor->taken > model->taken)
    rewind_line(cursor);
  while (cursor->taken < model->taken)
    if (!take_number(cursor))
      return false;
  return true;
}
