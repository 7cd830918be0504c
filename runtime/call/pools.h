/* Seeded values in several styles. A page of input is a window into a pool, which makes it cheap.
 */
#pragma once

#include "call/order.h"

typedef enum {
  STYLE_UNIT,
  STYLE_SIGNED,
  STYLE_PIXELS,
  STYLE_WIDE,
  STYLE_FEW, /* so few values that they tie */
  STYLE_CONSTANTS,
  STYLE_TINY,
  STYLE_SPECIAL,
  STYLE_EXTREME,
  STYLE_ZEROS,
  STYLE_HALVES,
  STYLE_CANCELLING,
  STYLE_MIDPOINTS, /* products that lie between two floats, and tiny terms that tip them */
  STYLES,
  ORDINARY_STYLES = STYLE_FEW
} Style;

/* Call it before the first window of each order, whose constants the pools hold. */
void pools_start(const Order *order);
/* At least a page of values of `size` bytes. */
const uint8_t *pool_window(bool is_real, unsigned size, Style style, uint64_t seed);
