/* The contract between pass/reduce, runtime/dry and driver/reduce.
 *
 * A piece is a function, a loop or a run of statements, cut out as a function of its own. Its dry
 * run computes what the piece does, but keeps all stores to itself. So it can go just before the
 * real code, and tells which memory that is about to read and write.
 *
 * A call is written down as JSON:
 *   piece             the piece's description, from the plugin
 *   slots             in hex: its result, its arguments, and the last value of each instruction
 *   globals           [address, size] for each of the description's "globals"
 *   spans             [base, start, end]: the addresses that were reached from one pointer
 *   inputs            [address, type, hex]: what it read before it wrote there
 *   hazards           a set of BmoaHazard
 *   result            the scalar that differs: "type", "size", and its "address", or else 0 and its
 *                     "offset" in the returned value
 *   good, bad         that scalar as bmoa_result_format prints it, from those variants
 *   isolated          whether the two controls agree on it */
#pragma once

#include "abi/abi.h"

#include <stdint.h>

/* The files in BMOA_OUTPUT_DIR that hold a call each. */
#define BMOA_CALL_PREFIX "call-"

/* How a test prints its result, as a double, a long double or a long long. */
static inline const char *bmoa_result_format(BmoaType type) {
  return type <= BMOA_TYPE_FLOAT    ? "%.9g"
         : type == BMOA_TYPE_DOUBLE ? "%.17g"
         : type == BMOA_TYPE_X87    ? "%.21Lg"
                                    : "%lld";
}

/* The compiled forms of a piece. A control is its variant without the culprit's mechanisms. */
enum { BMOA_GOOD, BMOA_BAD, BMOA_GOOD_CONTROL, BMOA_BAD_CONTROL, BMOA_VARIANTS };

/* What leaves a result undefined. A real call may have these, but a reduction must add none. */
typedef enum {
  BMOA_HAZARD_FATAL = 1, /* it ends the dry run, and there is no call to write down */
  BMOA_HAZARD_UNINITIALIZED = 2,
  BMOA_HAZARD_OVERFLOW = 4,   /* of an integer, a shift, a conversion or a lane's index */
  BMOA_HAZARD_NOT_FINITE = 8, /* against a promise */
} BmoaHazard;

/* The scalars of a type. The last has size 0. Pointers have no BmoaType, and integers are signed.
 */
typedef struct {
  uint32_t offset, size, type;
} BmoaField;

typedef struct {
  const char *start;
  uint64_t size;
} BmoaExtent;

/* Takes the arguments from the slots, and leaves the result at their start. */
typedef void BmoaThunk(void *slots);

/* The plugin makes it of 64-bit words, in this order. */
typedef struct {
  int64_t executions_to_skip;
  struct BmoaSearch *search; /* the runtime's own */
  const char *description;
  BmoaThunk *dry;
  BmoaThunk *variants[BMOA_VARIANTS]; /* NULL in a test, which is only checked */
  const BmoaExtent *globals;          /* the last starts at NULL */
  const BmoaField *returned;
  uint64_t argument_slots_size, slots_size;
  uint64_t trips_offset; /* of the last argument, if that says how often a loop runs; or else 0 */
  /* In a test, its result. */
  const char *result_address;
  const BmoaField *result;
} BmoaPiece;

#ifndef __cplusplus
/* The piece is about to run, with the arguments in these slots. */
void bmoa_dry_enter(BmoaPiece *piece, const void *slots);

/* For a variant that takes another branch than the dry run, and comes to what was cut off. */
_Noreturn void bmoa_dry_give_up(void);

/* For dry runs. A `base` is the pointer that the address after it was computed from. */
void bmoa_dry_load(const char *base, const char *address, const BmoaField *fields, char *value);
void bmoa_dry_store(const char *base, const char *address, const BmoaField *fields,
                    const char *value);
void bmoa_dry_move(const char *base, const char *address, const char *from_base, const char *from,
                   uint64_t size);
void bmoa_dry_fill(const char *base, const char *address, uint64_t byte, uint64_t size);
/* Both pointers are into one object. */
void bmoa_dry_relate(const char *base, const char *address);
void bmoa_dry_local(const char *address, uint64_t size);
/* `hazards` may be empty. */
void bmoa_dry_note(uint64_t hazards);
/* Each block calls this, which ends endless loops. */
void bmoa_dry_step(void);
#endif
