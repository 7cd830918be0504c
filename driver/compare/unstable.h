/* Looks up what repeats have shown to vary. The comparator keeps it as JSON, so that it can be
 * stored. An entry is `true` if the whole output varies, or else says which parts do:
 *
 *   "value PREFIX KEY"   {"count": N, "COLUMN": true | [ELEMENT...]}
 *   "PATH" of a text     {"WORDING COLUMN": true, "order": true, "lines": true | [GLOB...]}
 *   "PATH" of bytes      {"words": [WORD...]}
 *   "names in FOLDER"    files come and go there
 *   "exit status"
 *
 * Arrays of numbers are sorted. */
#pragma once

#include "compare/changes.h"

enum { UNSTABLE_WORD_SIZE = 4 };

char *unstable_series_key(const Series *series);
char *unstable_number_key(const TextChange *text);
char *unstable_folder_key(const FilePair *pair);

/* The entry of a series, or NULL. */
const json_t *unstable_series(const Comparator *comparator, const Series *series);

/* Each `entry` may be NULL. */
bool is_unstable_element(const json_t *entry, unsigned column, size_t index);
bool is_unstable_text(const json_t *entry, const TextChange *text);
bool is_unstable_wording(const json_t *entry, Span line);
bool is_unstable_byte(const json_t *entry, size_t offset);
bool is_unstable_folder(const Comparator *comparator, const FilePair *pair);
