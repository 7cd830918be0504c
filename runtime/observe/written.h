/* In a shadowed build, records the floating-point values in data that is written in binary. Callers
 * have entered (see log.h). */
#pragma once

#include "abi/values.h"

enum { BMOA_UNKNOWN_OFFSET = -1 };

/* What one call writes. */
typedef struct {
  int64_t offset; /* in the file, or BMOA_UNKNOWN_OFFSET */
  size_t size;    /* so far */
  bool has_values;
} BmoaBlock;

/* Whether this is a shadowed build that knows of a floating-point value in `data`. */
bool bmoa_holds_values(const void *data, size_t size);
/* Adds bytes whose types only the shadow runtime knows. */
void bmoa_block_add_bytes(BmoaBlock *block, const void *data, size_t size);
/* Adds one value that takes `size` bytes. */
void bmoa_block_add_value(BmoaBlock *block, BmoaType type, const void *address, size_t size);
