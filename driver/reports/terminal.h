/* An explanation as a diagnostic of one screen, made from its records alone. */
#pragma once

#include "support/style.h"

/* `directory` is the result folder, as the reader should see it. */
void terminal_report(FILE *stream, const json_t *records, const char *directory);

/* The part on culprits. `roles` is the summary's. */
void terminal_culprits(FILE *stream, const json_t *records, const json_t *roles);

/* The caveats, one on each line. `program` is the record on the whole program. */
void terminal_notes(FILE *stream, const json_t *summary, const json_t *program);

/* The string at `key`, or "" for the records of a damaged folder. */
const char *shown_text(const json_t *object, const char *key);
