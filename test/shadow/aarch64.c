// NEON, and the other tests where long double is a quad and structs travel otherwise.
// REQUIRES: aarch64
// RUN: export PROCESSOR=aarch64 LEVELS=-O2
// RUN: %shadowed %clang %s
// RUN: %shadowed %clang %S/scalars.c
// RUN: env LIBRARY=%S/Inputs/library.c PLAIN=%S/Inputs/plain.c %shadowed %clang %S/calls.c
// RUN: env KINDS=mpfr LEVELS=-O0 %shadowed %clang %s
#include "expect.h"
#include <arm_neon.h>

NOINLINE static void neon(float32x4_t a, float32x4_t b, float64x2_t c) {
  EXPECT(vfmaq_f32(b, a, a)[1], "46/63");
  EXPECT(vpaddq_f32(a, b)[3], "9/7");
  EXPECT(vaddvq_f32(b), "12/7");
  EXPECT(vmaxvq_f32(a), "5/3");
  EXPECT(vminq_f32(a, b)[1], "2/7");
  EXPECT(vabdq_f32(b, a)[0], "4/21");
  EXPECT(vrecpeq_f32(a)[1], "3/2");
  EXPECT(vrsqrtsq_f32(a, b)[0], "31/21");
  EXPECT(vsqrtq_f64(c * c)[1], "2/3");
  EXPECT(vextq_f32(a, b, 3)[1], "1/7");
  EXPECT(vbslq_f32(vcgtq_f32(a, vdupq_n_f32(1)), a, b)[2], "4/3");
  EXPECT_TRUE(vcvtq_s64_f64(vdupq_n_f64(5 - lost()))[0] == 4);

  float values[8];
  vst2q_f32(values, ((float32x4x2_t){{a, b}}));
  EXPECT(values[3], "2/7");
  EXPECT(vld2q_f32(values).val[0][3], "5/3");
}

int main(void) {
  float32x4_t counts = {1, 2, 4, 5};
  neon(counts / ratiof(3, 1), counts / ratiof(7, 1), (float64x2_t){ratio(1, 3), ratio(2, 3)});
}
