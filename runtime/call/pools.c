#include "call/pools.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { POOL_BYTES = 32768, SIZES = 4 };

static struct Pool {
  bool is_filled;
  uint8_t bytes[POOL_BYTES + 2 * CALL_PAGE];
} pools[2][SIZES][STYLES];
static const Order *current;

void pools_start(const Order *order) {
  current = order;
  for (int real = 0; real < 2; real++)
    for (int size = 0; size < SIZES; size++)
      pools[real][size][STYLE_CONSTANTS].is_filled = false;
}

/* With a full mantissa, and an exponent in [low, high]. */
static double magnitude(uint64_t random, int low, int high) {
  uint64_t exponent = (uint64_t)(1023 + low) + mix(random, 1) % (uint64_t)(high - low + 1);
  uint64_t bits = exponent << 52 | mix(random, 2) >> 12;
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static double constant(uint64_t random, unsigned size) {
  uint32_t count = current->head->reals;
  double value = count ? current->reals[mix(random, 3) % count] : 1;
  double step = size == sizeof(double) ? DBL_EPSILON : FLT_EPSILON;
  const double choices[] = {value,
                            value,
                            value,
                            value,
                            -value,
                            value * (1 + step),
                            value * (1 - step),
                            0,
                            0,
                            1,
                            magnitude(random, -3, 2)};
  return choices[mix(random, 4) % COUNT_OF(choices)];
}

static double real_value(Style style, unsigned size, uint64_t random) {
  static const double few[] = {0, 0, 1, 1, 1, 2, .5, 3};
  bool is_double = size == sizeof(double);
  int most = is_double ? DBL_MAX_EXP - 1 : FLT_MAX_EXP - 1;
  double sign = random >> 63 ? -1 : 1;
  unsigned share = random % 16;
  switch (style) {
  case STYLE_UNIT:
    return magnitude(random, share < 12 ? -2 : -6, -1);
  case STYLE_PIXELS:
    return magnitude(random, share < 12 ? 5 : 0, 7);
  case STYLE_WIDE:
    return sign * magnitude(random, -16, 16);
  case STYLE_FEW:
    return (share < 5 ? -1 : 1) * few[(random >> 8) % COUNT_OF(few)];
  case STYLE_CONSTANTS:
    return constant(random, size);
  case STYLE_TINY:
    return sign * (share < 6    ? magnitude(random, -22, 1) * (is_double ? DBL_MIN : FLT_MIN)
                   : share < 12 ? magnitude(random, -most * 5 / 8, -16)
                                : magnitude(random, -2, 2));
  case STYLE_SPECIAL:
    return share < 2 ? NAN
                     : sign * (share < 4   ? INFINITY
                               : share < 6 ? 0
                                           : magnitude(random, -2, 2));
  case STYLE_EXTREME:
    return sign * (share < 8 ? magnitude(random, 1 - most, most) : magnitude(random, 16, 66));
  case STYLE_ZEROS:
    return sign * (share < 13 ? 0 : share < 15 ? 1 : magnitude(random, -2, 2));
  case STYLE_HALVES:
    return (share < 5 ? -.5 : .5) * (double)((random >> 8) % (share % 2 ? 16 : 600));
  case STYLE_MIDPOINTS:
    return sign * (share < 4   ? (share % 2 ? .75 : 1.5)
                   : share < 8 ? magnitude(random, -2, 2)
                               : magnitude(random, -62, -56));
  case STYLE_CANCELLING:
    return sign * (share < 4 ? 0x1p40 : magnitude(random, -2, 2));
  default:
    return sign * magnitude(random, -3, 2);
  }
}

static uint64_t integer_value(Style style, unsigned size, uint64_t random) {
  uint64_t top = (uint64_t)1 << (8 * size - 1);
  const uint64_t extremes[] = {0, 1, -(uint64_t)1, top, top - 1, random >> 8};
  uint32_t count = current->head->integers;
  switch (style) {
  case STYLE_UNIT:
  case STYLE_TINY:
    return random % 8;
  case STYLE_PIXELS:
  case STYLE_SPECIAL:
    return random % 256;
  case STYLE_HALVES:
    return random % 1024;
  case STYLE_SIGNED:
    return random % 601 - 300;
  case STYLE_FEW:
    return random % 3;
  case STYLE_ZEROS:
    return random % 8 == 0;
  case STYLE_CONSTANTS:
    return (count ? (uint64_t)current->integers[(random >> 8) % count] : 0) + random % 3 - 1;
  case STYLE_EXTREME:
    return extremes[random % COUNT_OF(extremes)];
  default:
    return random;
  }
}

/* Cuts the mantissa short. What is too large becomes the largest number. */
static uint64_t half_bits(float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  int exponent = (int)(bits >> 23 & 255) - 112;
  uint32_t mantissa = bits >> 13 & 1023;
  uint32_t rest = !isfinite(value) ? 0x7c00 | mantissa
                  : exponent > 30  ? 0x7bff
                  : exponent > 0   ? (uint32_t)exponent << 10 | mantissa
                  : value != 0     ? mantissa
                                   : 0;
  return (bits >> 16 & 0x8000) | rest;
}

static uint64_t real_bits(double value, unsigned size) {
  uint64_t bits = 0;
  float narrow = (float)value;
  memcpy(&bits, size == sizeof value ? (void *)&value : &narrow, size == sizeof value ? 8 : 4);
  return size == 2 ? half_bits(narrow) : bits;
}

const uint8_t *pool_window(bool is_real, unsigned size, Style style, uint64_t seed) {
  if (is_real && current->head->is_finite && (style == STYLE_SPECIAL || style == STYLE_EXTREME))
    style = STYLE_WIDE;
  struct Pool *pool = &pools[is_real][__builtin_ctz(size)][style];
  for (size_t at = 0; !pool->is_filled && at < sizeof pool->bytes; at += size) {
    uint64_t random = mix(style, at);
    uint64_t bits = is_real ? real_bits(real_value(style, size, random), size)
                            : integer_value(style, size, random);
    memcpy(pool->bytes + at, &bits, size);
  }
  pool->is_filled = true;
  return pool->bytes + seed % (POOL_BYTES / size) * size;
}
