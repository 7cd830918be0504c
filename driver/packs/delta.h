/* Rewrites a block of a file so that it compresses well, given a file that is much like it. Two
 * runs of a program differ in the last digits of many numbers, which compressors cannot exploit. */
#pragma once

#include "support/base.h"

typedef enum {
  DELTA_WORDS = 'w',  /* for text: the ends of the words that differ, line against line */
  DELTA_PLANES = 'p', /* for arrays: the bytes by their place in an element, XOR the base's */
  DELTA_PRINTED = 'v' /* for text, against the values file of its run: see printed.h */
} DeltaMethod;

bool delta_is_method(guint8 byte);

typedef struct {
  DeltaMethod method;
  const guint8 *base; /* may be empty */
  size_t base_size;
  size_t position; /* in the base; each block moves it on */
} Delta;

/* The two halves of a block's delta, which compress better apart. */
typedef struct {
  GByteArray *control, *data;
} DeltaParts;

/* Neither part is larger than the block by more than this factor. */
enum { DELTA_GROWTH = 2 };

/* Replaces the contents of `parts`. */
void delta_encode(Delta *delta, const guint8 *block, size_t size, const DeltaParts *parts);
/* False if the parts are damaged. */
bool delta_decode(Delta *delta, const DeltaParts *parts, guint8 *block, size_t size);
