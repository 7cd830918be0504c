#include "observe/formatted.h"

#include "observe/log.h"

#include <string.h>

enum { MAX_WAITING = 24, KEPT_CHARACTERS = 15, SEARCHED_CHARACTERS = 1024 };

typedef struct {
  BmoaSample sample;
  char text[KEPT_CHARACTERS];
  uint8_t length;
} Waiting;

static _Thread_local Waiting waiting[MAX_WAITING];
static _Thread_local unsigned waiting_count;

static bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/* Where the number starts in the text, zeros that pad it included; or NULL. */
static const char *find(const Waiting *number, const char *text, const char *end) {
  if (end - text > SEARCHED_CHARACTERS)
    end = text + SEARCHED_CHARACTERS;
  for (const char *p = text; (p = memmem(p, (size_t)(end - p), number->text, number->length));
       p++) {
    const char *start = p;
    while (start > text && start[-1] == '0')
      start--;
    const char *after = p + number->length;
    if ((start == text || !(is_digit(start[-1]) || start[-1] == '.')) &&
        (number->length == KEPT_CHARACTERS || after == end || *after == '0' || !is_digit(*after)))
      return start;
  }
  return NULL;
}

static void negate(BmoaSample *sample) {
  ((unsigned char *)sample->slot)[bmoa_type_size(sample->type) - 1] ^= 0x80;
  sample->reference.negative ^= 1;
}

void bmoa_formatted_add_text(BmoaLine *line, const char *text, size_t length) {
  const char *end = text + length;
  Waiting *number = waiting;
  for (; number < waiting + waiting_count; number++) {
    const char *start = find(number, text, end);
    /* It may yet come on this line. */
    if (!start && !memchr(text, '\n', (size_t)(end - text)))
      break;
    if (start) {
      /* libc++ converts the magnitude, and writes the sign itself. */
      if (start > text && start[-1] == '-' && number->text[0] != '-')
        negate(&number->sample);
      bmoa_line_add_text(line, text, (size_t)(start - text));
    }
    bmoa_line_add_value(line, (BmoaSite){.format = "to_chars"}, &number->sample);
    if (start) {
      text = start + number->length;
      bmoa_line_add_text(line, start, number->length);
    }
  }
  waiting_count -= (unsigned)(number - waiting);
  memmove(waiting, number, waiting_count * sizeof *number);
  bmoa_line_add_text(line, text, (size_t)(end - text));
}

static void record_unlabelled(void) {
  for (unsigned i = 0; i < waiting_count; i++)
    bmoa_line_add_value(&(BmoaLine){0}, (BmoaSite){.format = "to_chars"}, &waiting[i].sample);
  waiting_count = 0;
}

void bmoa_formatted_hold(const BmoaSample *sample, const char *text, size_t length) {
  if (waiting_count == MAX_WAITING)
    record_unlabelled();
  Waiting *number = &waiting[waiting_count++];
  number->sample = *sample;
  number->length = length < KEPT_CHARACTERS ? (uint8_t)length : KEPT_CHARACTERS;
  memcpy(number->text, text, number->length);
}

__attribute__((destructor)) static void record_at_exit(void) {
  if (!bmoa_enter())
    return;
  record_unlabelled();
  bmoa_leave();
}
