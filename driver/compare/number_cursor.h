/* Steps through the numbers of one text file, to find the same one in several runs. */
#pragma once

#include "compare/mask.h"

typedef struct {
  GBytes *content; /* NULL if the run has no such file */
  const TextMasks *masks;
  size_t line_count;
  /* The line in hand, as its mask leaves it. */
  size_t line;
  Span after_line, text;
  char *masked;
  guint64 wording;
  size_t number_count;
  /* The number in hand. */
  size_t taken; /* it included */
  Span number, after_number;
  guint64 label;     /* a hash of the last words before it */
  unsigned position; /* numbers since those */
} NumberCursor;

/* Takes `content`. `masks` may be NULL. */
NumberCursor number_cursor_new(GBytes *content, const TextMasks *masks);
void number_cursor_clear(NumberCursor *cursor);

/* These take time by the distance. Lines count from 1. */
bool number_cursor_to_line(NumberCursor *cursor, size_t line);
/* Moves to the number that starts at this offset in the line. */
bool number_cursor_to_offset(NumberCursor *cursor, size_t offset);
/* Moves to where `model` is, if the two texts have the same shape there. */
bool number_cursor_follow(NumberCursor *cursor, const NumberCursor *model);
