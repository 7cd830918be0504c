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

static inline Span span_of_text(const char *text) {
  return (Span){text, strlen(text)};
}

static inline Span span_between(const char *start, const char *end) {
  return (Span){start, (size_t)(end - start)};
}

static inline const char *span_end(Span span) {
  return span.data + span.size;
}

static inline int span_compare(Span a, Span b) {
  int order = a.size && b.size ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Moves the first line of `rest` to `line`, without its line feed. */
static inline bool span_take_line(Span *rest, Span *line) {
  if (!rest->size)
    return false;
  const char *newline = memchr(rest->data, '\n', rest->size);
  *line = span_between(rest->data, newline ? newline : span_end(*rest));
  *rest = span_between(span_end(*line) + (newline != NULL), span_end(*rest));
  return true;
}

/* Stored comparators hold these hashes, so they must not change. Each continues `hash`. */
#define HASH_START G_GUINT64_CONSTANT(0xcbf29ce484222325)

static inline guint64 hash_span(guint64 hash, Span span) {
  for (size_t i = 0; i < span.size; i++)
    hash = (hash ^ (guchar)span.data[i]) * G_GUINT64_CONSTANT(0x100000001b3);
  return (hash ^ '\n') * G_GUINT64_CONSTANT(0x100000001b3);
}

static inline guint64 hash_text(guint64 hash, const char *text) {
  return hash_span(hash, span_of_text(text));
}

static inline guint64 hash_number(guint64 hash, guint64 number) {
  return hash_span(hash, (Span){(const char *)&number, sizeof number});
}
