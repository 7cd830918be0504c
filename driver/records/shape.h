/* What readers of records may take for granted: `readable` in docs/records.schema.json. */
#pragma once

#include "support/base.h"

/* Fails, naming the first record that lacks a part, repeats an id, or does not match its seal. A
 * record without a seal, such as one that a script has edited, is taken as it is. */
bool records_check(const json_t *records, GError **error);
