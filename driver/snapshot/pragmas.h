/* Finds contraction that a pragma forbids. Intrinsics are compiled under their header's setting,
 * and GCC knows no such pragma, so only the preprocessed text shows it. */
#pragma once

#include "execute/program.h"

/* What pragmas_check needs of the compile. */
void pragmas_add_flags(const Unit *unit, GStrvBuilder *flags);

/* If the compiler fused where a pragma forbids it, this completes the "forbidden" sites of
 * `summary` and adds SETTING_IGNORED_PRAGMA to its settings. */
bool pragmas_check(Store *store, const Unit *unit, const Object *assembly, const Routine *routine,
                   json_t *summary, GError **error);

/* A set of "LINE FILE": the lines of preprocessed text on which contraction is off. */
GHashTable *lines_without_contraction(const char *text, const char *directory);
