/* What each byte of an input holds. It depends on the layout, the constants and the input's number,
 * and not on the code, nor on the order in which the code asks. */
#pragma once

#include "call/order.h"

/* Regions are so far apart, and a pointer leads to the middle of one. */
#define REGION_BYTES ((uint64_t)1 << 28)
#define ARENA ((uint64_t)1 << 37)

static inline uint64_t region_address(unsigned region) {
  return ARENA + region * REGION_BYTES + REGION_BYTES / 2;
}

/* Long inputs are numbered by shape, and within a shape from the longest down. */
enum { LONG_SHAPES = 4, LONG_SIZES = 6 };

Input input_of(const Order *order, uint32_t number);
/* Whether global variables are seeded too, and do not start as the file defines them. */
bool input_seeds_globals(const Input *input);
/* The largest size or mode that it has, for an order with any; else 0. */
uint64_t input_size(const Input *input);

/* Writes the fields that start in the page at `offset` of a region. */
void input_fill(const Input *input, unsigned region, int64_t offset, uint8_t *page);

/* Visits the runs of a region's values that lie in one page: `count` of them from `at`. */
typedef void (*RunVisitor)(const CallField *field, int64_t at, uint32_t count, void *data);
void region_visit_page(const Order *order, unsigned region, int64_t offset, RunVisitor visit,
                       void *data);
