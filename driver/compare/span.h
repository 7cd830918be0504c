/* Bytes that belong to someone else. */
#pragma once

#include "support/base.h"

typedef struct {
  const char *data; /* NULL for none at all */
  size_t size;
} Span;

/* `bytes` may be NULL. */
static inline Span span_of(GBytes *bytes) {
  Span span = {0};
  if (bytes)
    span.data = g_bytes_get_data(bytes, &span.size);
  return span;
}

/* How many of `size` bytes are equal before the first that is not. */
static inline size_t common_prefix(const char *a, const char *b, size_t size) {
  enum { BLOCK = 4096, WORD = 8 };
  size_t equal = 0;
  if (size >= WORD && memcmp(a, b, WORD) == 0)
    while (size - equal >= BLOCK && memcmp(a + equal, b + equal, BLOCK) == 0)
      equal += BLOCK;
  while (size - equal >= WORD && memcmp(a + equal, b + equal, WORD) == 0)
    equal += WORD;
  while (equal < size && a[equal] == b[equal])
    equal++;
  return equal;
}

static inline size_t count_newlines(Span text) {
  enum { BLOCK = 128 };
  size_t count = 0;
  size_t i = 0;
  /* Blocks of a fixed size, with a narrow sum, are vectorized. */
  for (; text.size - i >= BLOCK; i += BLOCK) {
    guint8 in_block = 0;
    for (size_t j = 0; j < BLOCK; j++)
      in_block += text.data[i + j] == '\n';
    count += in_block;
  }
  for (; i < text.size; i++)
    count += text.data[i] == '\n';
  return count;
}
