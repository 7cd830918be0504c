/* Evidence from machine code, for x86-64 and AArch64. */
#pragma once

#include "support/mechanisms.h"
#include "variants/store.h"

/* For each Mark, how many such instructions there are. MARK_ARITHMETIC is a checksum of all that
 * use floating-point registers or test for a NaN, in their order. */
typedef struct {
  guint32 marks[MARK_KINDS];
} MachineCounts;

typedef struct {
  char *symbol;  /* static functions of a linked program may share one */
  bool is_alias; /* of the one before it, whose counts it repeats */
  MachineCounts counts;
} MachineFunction;

/* The disassembly of an object or a linked program, without its path. */
char *machine_listing(const char *object, GError **error);
/* Of MachineFunction. */
GArray *machine_functions_of_listing(const char *listing);
/* The same for the file at `path` with this digest, disassembled once. The store owns the result.
 */
const GArray *machine_functions(Store *store, const char *path, const char *digest, GError **error);

void machine_add(MachineCounts *sum, const MachineFunction *function);
/* {"arithmetic", "fma", "vector", "reciprocal_estimate", "division"} */
json_t *machine_counts_to_json(MachineCounts counts);
/* The same over all functions. */
json_t *machine_totals_of_listing(const char *listing);

/* Removes the back end's predicted steps from a trail unless `object`, which was compiled with
 * line tables, has the predicted kind of instruction on their line. NULL has none. */
bool machine_confirm_trail(json_t *trail, const char *object, GError **error);
