/* Takes a line of text apart into wording and numbers. Pure functions. */
#pragma once

#include "compare/span.h"

/* Whether a file is better compared byte by byte than line by line. */
bool is_binary(Span content);

/* Finds the first number in `rest`, and leaves in `rest` what follows it. */
bool next_number(Span *rest, Span *number);

/* A hash of a line without its numbers and the padding around them. */
guint64 wording_hash(Span line);
/* Whether the line is one number and nothing else. */
bool is_lone_number(Span line);

/* The numbers that print as a given text are within `slack` of `value`. */
typedef struct {
  double value, slack;
} Printed;

Printed read_number(Span number);
/* The same text as an integer in hex; NaN if it is none. */
Printed read_hex_number(Span number);

/* Whether integers up to `largest` after this label say which compiler or flags built the program.
 */
bool is_build_label(const char *label, guint64 largest);
/* A line without dates, timings, addresses, compiler versions and compiler flags. */
char *without_noise(Span line);
