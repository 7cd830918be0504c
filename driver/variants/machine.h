/* Evidence from machine code. */
#pragma once

#include "support/base.h"

/* Disassembles an object or a linked program, for x86-64 or AArch64:
 * {"<symbol>": {"fma": N, "vector": N, "reciprocal_estimate": N}} for each function. `vector`
 * counts packed floating-point arithmetic. Functions of one name in a program are added up. */
json_t *machine_counts(const char *object, GError **error);

/* The same, and in each function "sites": [{"kind": "fma" | "reciprocal_estimate", "file", "line"}]
 * with one entry for each such instruction that the object's line table covers. */
json_t *machine_counts_with_sites(const char *object, GError **error);

/* The disassembly behind machine_counts, without the object's path, and the counts over all its
 * functions. */
char *machine_listing(const char *object, GError **error);
json_t *machine_totals_of_listing(const char *listing);

json_t *machine_counts_of_listing(const char *listing);

/* Removes the back end's predicted steps from a trail unless `object`, which was compiled with
 * line tables, has the predicted kind of instruction on their line. */
bool machine_confirm_trail(json_t *trail, const char *object, GError **error);
