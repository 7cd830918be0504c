/* Where the calling conventions of x86-64 and AArch64 put arguments and results. */
#pragma once

#include "execute/types.h"

typedef struct {
  bool is_aarch64;
  GArray *moves; /* of CallMove, which it adds to */
  unsigned integers, vectors, stack_bytes, vector_bytes;
} Convention;

/* The result comes first, if there is one. `flat` is of FLAT_CLASSIFY. */
void convention_add_result(Convention *convention, const Flat *flat);
void convention_add_argument(Convention *convention, const Flat *flat, uint32_t offset);
