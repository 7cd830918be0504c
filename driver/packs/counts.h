/* Counts in the control part of a delta: groups of 7 bits, the lowest first. */
#pragma once

#include "support/base.h"

enum { COUNT_BITS = 7, MORE_FOLLOWS = 1 << COUNT_BITS };

/* Returns the end of what it wrote. */
static inline guint8 *count_write(guint8 *control, size_t count) {
  for (; count >= MORE_FOLLOWS; count >>= COUNT_BITS)
    *control++ = (guint8)(count | MORE_FOLLOWS);
  *control++ = (guint8)count;
  return control;
}

/* Moves `next` past it. False if it is damaged. */
static inline bool count_read(const GByteArray *control, guint *next, size_t *count) {
  *count = 0;
  for (unsigned shift = 0; *next < control->len && shift < 4 * COUNT_BITS; shift += COUNT_BITS) {
    guint8 group = control->data[(*next)++];
    *count |= (size_t)(group % MORE_FOLLOWS) << shift;
    if (group < MORE_FOLLOWS)
      return true;
  }
  return false;
}
