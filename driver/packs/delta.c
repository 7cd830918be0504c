#include "packs/delta.h"

#include "packs/counts.h"
#include "packs/printed.h"

/* Words: `control` has a count of bytes that equal the base's. Then `data` has the rest of the word
 * with the separator after it, the base skips its own word, and so on. */
static bool ends_word(guint8 byte) {
  return !g_ascii_isalnum(byte) && byte != '.' && byte != '-' && byte != '+';
}

/* The base never leaves its line unless the text does, so a lost step costs one line. */
static void skip_word(Delta *delta, guint8 separator) {
  while (delta->position < delta->base_size) {
    guint8 byte = delta->base[delta->position];
    if (byte == '\n' && separator != '\n')
      return;
    delta->position++;
    if (separator == '\n' ? byte == '\n' : ends_word(byte))
      return;
  }
}

static void encode_words(Delta *delta, const guint8 *at, size_t size, const DeltaParts *parts) {
  guint8 *control = parts->control->data;
  guint8 *data = parts->data->data;
  for (const guint8 *end = at + size; at < end;) {
    size_t most = MIN((size_t)(end - at), delta->base_size - delta->position);
    size_t equal = 0;
    while (equal < most && at[equal] == delta->base[delta->position + equal])
      equal++;
    at += equal;
    delta->position += equal;
    control = count_write(control, equal);
    while (at < end) {
      *data++ = *at++;
      if (ends_word(at[-1])) {
        skip_word(delta, at[-1]);
        break;
      }
    }
  }
  g_byte_array_set_size(parts->control, (guint)(control - parts->control->data));
  g_byte_array_set_size(parts->data, (guint)(data - parts->data->data));
}

static bool decode_words(Delta *delta, const DeltaParts *parts, guint8 *at, size_t size) {
  guint next_count = 0;
  guint next_byte = 0;
  for (const guint8 *end = at + size; at < end;) {
    size_t equal = 0;
    if (!count_read(parts->control, &next_count, &equal) ||
        equal > MIN((size_t)(end - at), delta->base_size - delta->position))
      return false;
    if (equal)
      memcpy(at, delta->base + delta->position, equal);
    at += equal;
    delta->position += equal;
    while (at < end) {
      if (next_byte == parts->data->len)
        return false;
      *at++ = parts->data->data[next_byte++];
      if (ends_word(at[-1])) {
        skip_word(delta, at[-1]);
        break;
      }
    }
  }
  return true;
}

/* Planes: each tile is written as every STRIDE-th byte from 0 on, then from 1 on, and so on. That
 * suits floats, doubles and the references of a values file. `control` says for each plane whether
 * it is XORed with the base, which is done if that gives more zeros. */
enum { STRIDE = 40, TILE = STRIDE * 1024 };

/* The base's bytes for a tile, with zeros past its end. */
static void take_base_tile(Delta *delta, size_t size, guint8 tile[TILE]) {
  size_t taken = MIN(size, delta->base_size - delta->position);
  if (taken)
    memcpy(tile, delta->base + delta->position, taken);
  memset(tile + taken, 0, size - taken);
  delta->position += taken;
}

static void encode_planes(Delta *delta, const guint8 *block, size_t size, const DeltaParts *parts) {
  guint8 *control = parts->control->data;
  guint8 *data = parts->data->data;
  guint8 base[TILE];
  for (const guint8 *tile = block; tile < block + size; tile += MIN(TILE, block + size - tile)) {
    size_t length = MIN(TILE, block + size - tile);
    take_base_tile(delta, length, base);
    for (size_t plane = 0; plane < MIN(STRIDE, length); plane++) {
      int gain = 0;
      for (size_t i = plane; i < length; i += STRIDE)
        gain += (tile[i] == base[i]) - (tile[i] == 0);
      guint8 mask = *control++ = gain > 0 ? G_MAXUINT8 : 0;
      for (size_t i = plane; i < length; i += STRIDE)
        *data++ = tile[i] ^ (base[i] & mask);
    }
  }
  g_byte_array_set_size(parts->control, (guint)(control - parts->control->data));
  g_byte_array_set_size(parts->data, (guint)size);
}

static bool decode_planes(Delta *delta, const DeltaParts *parts, guint8 *block, size_t size) {
  if (parts->data->len != size ||
      parts->control->len != (size / TILE * STRIDE) + MIN(STRIDE, size % TILE))
    return false;
  const guint8 *control = parts->control->data;
  const guint8 *data = parts->data->data;
  guint8 base[TILE];
  for (guint8 *tile = block; tile < block + size; tile += MIN(TILE, block + size - tile)) {
    size_t length = MIN(TILE, block + size - tile);
    take_base_tile(delta, length, base);
    for (size_t plane = 0; plane < MIN(STRIDE, length); plane++, control++)
      for (size_t i = plane; i < length; i += STRIDE)
        tile[i] = *data++ ^ (base[i] & *control);
  }
  return true;
}

static const struct {
  void (*encode)(Delta *delta, const guint8 *block, size_t size, const DeltaParts *parts);
  bool (*decode)(Delta *delta, const DeltaParts *parts, guint8 *block, size_t size);
} methods[G_MAXUINT8 + 1] = {[DELTA_WORDS] = {encode_words, decode_words},
                             [DELTA_PLANES] = {encode_planes, decode_planes},
                             [DELTA_PRINTED] = {printed_encode, printed_decode}};

bool delta_is_method(guint8 byte) {
  return methods[byte].decode;
}

void delta_encode(Delta *delta, const guint8 *block, size_t size, const DeltaParts *parts) {
  g_byte_array_set_size(parts->control, (guint)size * DELTA_GROWTH);
  g_byte_array_set_size(parts->data, (guint)size);
  methods[delta->method].encode(delta, block, size, parts);
}

bool delta_decode(Delta *delta, const DeltaParts *parts, guint8 *block, size_t size) {
  return methods[delta->method].decode(delta, parts, block, size);
}
