/* Text for a terminal: colour where it is wanted, and never a user's control characters. */
#pragma once

#include "support/base.h"

#include <stdio.h>

typedef enum { STYLE_PLAIN, STYLE_BOLD, STYLE_BAD, STYLE_GOOD, STYLE_DOUBT, STYLE_FAINT } Style;

/* Colour goes only to a terminal, and not under NO_COLOR. Of the control characters, only line
 * feeds in `format` itself and tabs are kept. */
void styled(FILE *stream, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

Style style_of_outcome(const char *outcome);

/* The strings of a JSON array, or its objects' `key` if that is not NULL: "a, b and 3 more". */
char *list_in_words(const json_t *array, const char *key, size_t most);
