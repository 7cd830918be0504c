// Signs changed and read through integers.
// RUN: %shadowed %clang %s
#include "expect.h"
#include <stdint.h>
#include <string.h>

#define SIGN (UINT64_C(1) << 63)

NOINLINE static uint64_t bits_of(double x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

NOINLINE static double from_bits(uint64_t bits) {
  return (union { uint64_t bits; double x; }){bits}.x;
}

NOINLINE static float magnitude(float x) {
  union { float x; uint32_t bits; } both = {x};
  both.bits &= 0x7fffffff;
  return both.x;
}

NOINLINE static void negate_all(double *values, int count) {
  for (int i = 0; i < count; i++) {
    uint64_t bits;
    memcpy(&bits, &values[i], sizeof bits);
    bits ^= SIGN;
    memcpy(&values[i], &bits, sizeof bits);
  }
}

NOINLINE static double blend(uint64_t mask, double a, double b) {
  return from_bits((bits_of(a) & mask) | (bits_of(b) & ~mask));
}

int main(void) {
  double below_zero = 0 - lost(); // +0 natively
  EXPECT(from_bits(bits_of(ratio(1, 3)) ^ SIGN), "-1/3");
  EXPECT(from_bits(bits_of(below_zero) & ~SIGN), "1e-20 ~45");
  EXPECT(from_bits((bits_of(ratio(1, 3)) & ~SIGN) | (bits_of(below_zero) & SIGN)), "-1/3");
  EXPECT(magnitude(ratiof(-2, 3)), "2/3");
  EXPECT_TRUE(bits_of(below_zero) >> 63);
  EXPECT_TRUE((int64_t)bits_of(below_zero) < 0);
  EXPECT(blend(-1, ratio(1, 3), ratio(1, 7)), "1/3");
  EXPECT(blend(0, ratio(1, 3), ratio(1, 7)), "1/7");
  double values[] = {ratio(1, 3), ratio(-1, 7), below_zero};
  negate_all(values, 3);
  EXPECT(values[1], "1/7");
  EXPECT(values[2], "1e-20 ~45");
  EXPECT(from_bits(0x3ff8000000000000) / 9, "1/6");
}
