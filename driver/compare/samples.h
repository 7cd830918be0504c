/* Says where each kind of change stands, and how large it is, in the terms of a Variation. */
#pragma once

#include "compare/changes.h"

enum { WORD_SIZE = 4 };

/* Of the two values of a change that has a match. */
Sample sample_of_values(const Change *change);
/* Of how many values the runs have in one output. */
Sample sample_of_count(const Match *match);
/* Of a TEXT_NUMBER. */
Sample sample_of_numbers(const FilePair *pair, const TextChange *text);
/* Of a line that the other run lacks. */
Sample sample_of_line(const FilePair *pair, const TextLine *line);
/* Of the word of binary files that holds the byte at `offset`. */
Sample sample_of_word(const FilePair *pair, size_t offset);
Sample sample_of_size(const FilePair *pair);
/* Of a file that one run lacks. */
Sample sample_of_file(const FilePair *pair);
Sample sample_of_status(void);

/* The number that a text shows, as a double. */
Value value_of_text(Span number);
/* Whether the first value of a series varies. */
bool series_varies(const Comparator *comparator, const Series *series);
/* How many of the values vary too much to be judged. */
size_t count_unjudged(const Comparator *comparator, const Match *match);
/* Whether any difference in this value is set aside. */
bool element_is_set_aside(const Comparator *comparator, const Match *match, size_t index);
