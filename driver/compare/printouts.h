/* Finds the bytes of a text that print an observed value. Such a value is compared by its bits, and
 * must not count a second time.
 *
 * Bytes that differ are a printout only if, at one position of both texts, they read as the two
 * sides of one value that differs. Each value accounts for one position.
 *
 * Offsets that the run records could not do this. Text reaches a file through strings, libraries,
 * pipes, tools such as tee, and streams that processes share, and none of them keeps an offset. */
#pragma once

#include "compare/alignment.h"
#include "compare/span.h"

typedef struct Printouts Printouts;

/* Cheap: values are gathered when they are first asked for. A line can stand for a value that one
 * run lacks only if that is compared too, and so `explains_lines`. */
Printouts *printouts_new(const Alignment *alignment, bool explains_lines);
void printouts_free(Printouts *printouts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Printouts, printouts_free)

/* A printout may be repeated in a line with the same `wording` of another file, such as a log. */
typedef struct {
  guint64 file, wording;
} PrintedIn;

/* If both `rests` start with printouts that differ, moves past them. */
bool printouts_skip(Printouts *printouts, Span rests[2], PrintedIn where);
/* Printouts of other widths can move line breaks. If the `rests` start with lines that differ only
 * so, moves both past those lines. */
bool printouts_skip_wrapped_lines(Printouts *printouts, Span rests[2], PrintedIn where);
/* Whether a line of one run (0 or 1) prints a value that the other run lacks. */
bool printouts_explain_line(Printouts *printouts, int side, Span line, PrintedIn where);
