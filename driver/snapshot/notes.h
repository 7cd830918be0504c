/* The lists of numbers in a snapshot's notes. */
#pragma once

#include "execute/program.h"

/* Elements of 4 or 8 bytes, in hexadecimal between spaces. NULL for an empty list. */
char *numbers_format(const GArray *numbers);
/* `text` may be NULL. */
GArray *numbers_parse(const char *text, guint element_size);

/* The text of a line of source, without the space around it. NULL if it cannot be read. */
const char *source_line(Store *store, Place place);
/* A digest of that text, less its spaces and comment. */
guint32 source_line_digest(Store *store, Place place);
