/* The answer of `bmoa snapshot` for a terminal. */
#pragma once

#include "support/base.h"

#include <stdio.h>

/* Paths below `root` are shown relative to it. */
void snapshot_print(FILE *stream, const json_t *answer, const char *root, bool updated);
