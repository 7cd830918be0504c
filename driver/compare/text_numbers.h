/* Describes the floating-point numbers that changed in a text as values with sizes and verdicts,
 * whatever has printed them. */
#pragma once

#include "compare/summary.h"

typedef struct TextNumbers TextNumbers;

TextNumbers *text_numbers_new(Summary *summary);
void text_numbers_free(TextNumbers *numbers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextNumbers, text_numbers_free)

/* Give it every change of a file, and the status. Returns whether it takes this one. Those that it
 * has taken reach the summary by output, when their file ends. */
bool text_numbers_add(TextNumbers *numbers, const Change *change);
/* After the last change. */
void text_numbers_flush(TextNumbers *numbers);
