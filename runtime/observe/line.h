/* Follows the text that a thread prints, to label each value with the words before it. Callers have
 * entered (see log.h). */
#pragma once

#include "observe/series.h"

enum { BMOA_WORDS_SIZE = 64 };

typedef struct {
  char text[BMOA_WORDS_SIZE];
} BmoaWords;

/* All zero is an empty line. */
typedef struct {
  uintptr_t sink;
  bool is_string;
  unsigned last_use;
  BmoaWords fresh; /* since the last value */
  unsigned length;
  enum { BMOA_BETWEEN_WORDS, BMOA_IN_WORD, BMOA_AFTER_DASH, BMOA_IN_NUMBER, BMOA_IN_NOISE } state;
  BmoaWords head, nearest;  /* the first and the last words that a value of this line followed */
  BmoaWords heading;        /* of an earlier line, for lines without words */
  uintptr_t heading_format; /* if values followed the heading, only their like continue it */
  unsigned column, position;
  uint32_t key, key_site;
} BmoaLine;

/* This thread's unfinished line on `sink`, a number that stands for a stream. */
BmoaLine *bmoa_line_of(uintptr_t sink);
void bmoa_line_forget(uintptr_t sink);

void bmoa_line_add_text(BmoaLine *line, const char *text, size_t length);
/* Records a value at `site`, whose label, position and key it fills in. */
void bmoa_line_add_value(BmoaLine *line, BmoaSite site, const BmoaSample *sample);
/* Whether a value printed now would have words before it on its line. */
bool bmoa_line_has_words(const BmoaLine *line);
