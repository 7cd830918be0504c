/* The files that a compile read, to tell later whether it would read the same again. */
#pragma once

#include "capture/build.h"
#include "variants/store.h"

/* From the make rule that -MD wrote to `rule_file`, with the target "object". */
json_t *inputs_record(Store *store, const Unit *unit, const char *rule_file, GError **error);

bool inputs_unchanged(Store *store, const Unit *unit, const json_t *inputs);

/* Whether the unit's own object is newer than its compiler and the files that the last recorded
 * compile of it read. A makefile that does not list headers lets objects fall behind them. */
bool inputs_predate_object(const Store *store, const Unit *unit);
