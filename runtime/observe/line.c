#include "observe/line.h"

#include <string.h>

enum {
  OPEN_LINES = 6,
  /* A table's columns are separate outputs, but a long row is one. */
  LAST_POSITION = 8,
  /* Only the end of a long text can label the next value. */
  RECENT_TEXT = 512
};

__attribute__((weak)) int omp_in_parallel(void);

static _Thread_local BmoaLine lines[OPEN_LINES];
static _Thread_local unsigned uses;

BmoaLine *bmoa_line_of(uintptr_t sink) {
  BmoaLine *line = lines;
  for (BmoaLine *other = lines; other < lines + OPEN_LINES && line->sink != sink; other++)
    if (other->sink == sink || other->last_use < line->last_use)
      line = other;
  if (line->sink != sink)
    *line = (BmoaLine){.sink = sink};
  line->last_use = ++uses;
  return line;
}

void bmoa_line_forget(uintptr_t sink) {
  for (BmoaLine *line = lines; line < lines + OPEN_LINES; line++)
    if (line->sink == sink)
      *line = (BmoaLine){0};
}

static bool is_letter(unsigned char c) {
  return (unsigned)(c | 0x20) - 'a' < 26 || c == '_' || c >= 0x80;
}

static bool is_digit(unsigned char c) {
  return (unsigned)c - '0' < 10;
}

static void append(BmoaLine *line, char c) {
  if (line->length + 1 < BMOA_WORDS_SIZE)
    line->fresh.text[line->length++] = c;
  line->fresh.text[line->length] = '\0';
}

static void start_word(BmoaLine *line, char c) {
  line->state = BMOA_IN_WORD;
  if (line->length)
    append(line, ' ');
  append(line, c);
}

static void clear_fresh(BmoaLine *line) {
  line->length = 0;
  line->fresh.text[0] = '\0';
}

static void end_line(BmoaLine *line) {
  if (line->length && line->column == 0) {
    line->heading = line->fresh;
    line->heading_format = 0;
  }
  clear_fresh(line);
  line->head.text[0] = line->nearest.text[0] = '\0';
  line->column = line->position = line->key = line->key_site = 0;
}

/* Keeps words, and drops what varies between runs or builds: numbers, -flags and /paths. */
static void add_character(BmoaLine *line, unsigned char c) {
  bool in_token = is_letter(c) || is_digit(c);
  if (c <= ' ') {
    line->state = BMOA_BETWEEN_WORDS;
    if (c == '\n' || c == '\r')
      end_line(line);
  } else if (line->state == BMOA_IN_NOISE || (line->state == BMOA_IN_NUMBER && in_token)) {
    return;
  } else if (line->state == BMOA_IN_WORD && in_token) {
    append(line, (char)c);
  } else if (is_digit(c)) {
    line->state = BMOA_IN_NUMBER;
  } else if (is_letter(c)) {
    if (line->state == BMOA_AFTER_DASH)
      line->state = BMOA_IN_NOISE;
    else
      start_word(line, (char)c);
  } else {
    bool starts_token = line->state == BMOA_BETWEEN_WORDS;
    line->state = BMOA_BETWEEN_WORDS;
    if (starts_token && (c == '-' || c == '/'))
      line->state = c == '-' ? BMOA_AFTER_DASH : BMOA_IN_NOISE;
  }
}

void bmoa_line_add_text(BmoaLine *line, const char *text, size_t length) {
  for (size_t i = length > RECENT_TEXT ? length - RECENT_TEXT : 0; i < length; i++) {
    add_character(line, (unsigned char)text[i]);
    i += bmoa_tag_size(text + i, length - i);
  }
}

bool bmoa_line_has_words(const BmoaLine *line) {
  return line->length || line->head.text[0];
}

static uintptr_t format_identity(const char *format) {
  uintptr_t hash = 1;
  for (; *format; format++)
    hash = hash * 31 + (unsigned char)*format;
  return hash;
}

static void take_fresh_words(BmoaLine *line, const char *format) {
  line->state = BMOA_BETWEEN_WORDS;
  if (!line->length)
    return;
  if (line->head.text[0]) {
    line->nearest = line->fresh;
  } else {
    line->head = line->heading = line->fresh;
    line->heading_format = format_identity(format);
  }
  line->position = 0;
  clear_fresh(line);
}

/* The thread that printed a heading shares the rows below it with threads that did not. */
static const char *heading_for(const BmoaLine *line, const char *format) {
  bool continues = !line->heading_format || line->heading_format == format_identity(format);
  return continues && !(omp_in_parallel && omp_in_parallel()) ? line->heading.text : "";
}

void bmoa_line_add_value(BmoaLine *line, BmoaSite site, const BmoaSample *sample) {
  take_fresh_words(line, site.format);
  char label[2 * BMOA_WORDS_SIZE];
  char *end = stpcpy(label, line->head.text[0] ? line->head.text : heading_for(line, site.format));
  if (line->nearest.text[0])
    stpcpy(stpcpy(end, "/"), line->nearest.text);
  site.label = label;
  site.into_string |= line->is_string;
  site.position = line->position;
  site.key_site = line->key_site;
  BmoaPlace place = {.key = line->key, .column = line->column};
  uint32_t number = bmoa_series_append(&site, sample, place);

  if (!line->key_site && bmoa_is_integer(sample->type)) {
    line->key = (uint32_t)sample->slot[0];
    line->key_site = number;
  }
  line->column += line->column < BMOA_MAX_COLUMN;
  line->position += line->position < LAST_POSITION;
}
