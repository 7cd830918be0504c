/* The answer of `bmoa matrix`, made from its records alone. */
#pragma once

#include "support/base.h"

#include <stdio.h>

/* What `matrix --json` prints, or NULL if these are not the records of a study. */
json_t *findings_of(const json_t *records);

/* The equivalents of the paper's Tables 4 to 7 and Figure 2. */
void findings_print(FILE *stream, const json_t *findings, const char *directory);
