/* Takes a line of text apart into wording and numbers. Pure functions. */
#pragma once

#include "compare/span.h"

/* Whether a file is better compared byte by byte than line by line. */
bool is_binary(Span content);

/* The end of the number that starts at `start`, or `start`. */
const char *skip_number(const char *start, const char *end, bool starts_word);
/* Finds the first number in `rest`, and leaves in `rest` what follows it. */
bool next_number(Span *rest, Span *number);
/* Whether `rest`, which follows a number, could continue it in some locale. */
bool may_continue_number(Span rest);

Span without_padding(Span text);
/* A hash of a line without its numbers and the padding around them. Numbers that only a comma or
 * the like parts count as one, as they may be in some locale. */
guint64 wording_hash(Span line);

typedef enum {
  NOTATION_PLAIN,
  NOTATION_DECIMAL_COMMA, /* 1.234,5 */
  NOTATION_GROUPED,       /* 1,234.5, and Fortran's 1.5-100 */
  NOTATION_HEX,
  NOTATION_OCTAL,
  NOTATION_COUNT
} Notation;

/* The magnitudes that print as `text` are within `slack` of `magnitude`. */
typedef struct {
  Span text; /* empty if there is no number */
  double magnitude, slack;
  bool is_short; /* it has few significant digits */
} Printed;

/* Reads the number at the start of `text`. */
Printed read_number(Span text, Notation notation);
