/* Checks what optimized code's debug information says against the unit compiled without
 * optimization. An instruction that GCC builds anew takes the place of a neighbour, or that of the
 * call which was inlined. */
#pragma once

#include "variants/edit.h"
#include "variants/listing.h"

typedef struct Authors Authors;

/* Overloads differ in their lines. The instances of a template are one function. */
const char *frame_symbol(const Workpiece *piece, const Frame *frame);

/* Without `unoptimized`, which may be NULL, it vouches for nothing. */
Authors *authors_new(const Workpiece *piece, const Listing *unoptimized);
void authors_free(Authors *authors);

/* The frame of a fused instruction: the innermost whose function may add. */
const Frame *authors_of_fused(const Authors *authors, const Workpiece *piece, const Site *site);
/* Whether an add stands at the very place of `frame`, and no call that could have brought one. */
bool authors_vouch_for_add(const Authors *authors, const Frame *frame);
Holding authors_holding(const Authors *authors, const char *symbol);
