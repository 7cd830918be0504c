// Arithmetic in each type, conversions, and the decisions that follow shadows.
// RUN: %shadowed %clang %s | FileCheck %s
// RUN: env LEVELS=-O2 %shadowed %clang %s -ffp-model=strict -Wno-overriding-option
#include "expect.h"
#include <math.h>
#include <stdint.h>

NOINLINE static void first_decision(void) {
  // CHECK-COUNT-4: diverged first_decision {{.*}}scalars.c [[#@LINE+1]]
  EXPECT_TRUE(lost() > 0);
}

NOINLINE static void types(volatile int three) {
  EXPECT(ratio(1, 3) * 2 - ratio(1, 7), "11/21");
  EXPECT(-ratiof(1, three) / ratiof(2, 7), "-7/6");
  EXPECT_LONG(1.0L / three + 1.0L / (three + 4), "10/21");
  EXPECT_LONG(sqrtl(4.0L / (three * three)), "2/3");
  volatile _Float16 half = (_Float16)1 / (_Float16)three;
  EXPECT((_Float16)(half * half), "1/9");
  EXPECT((float)ratio(1, three), "1/3");
  EXPECT((double)(1.0L / three), "1/3");
  EXPECT(__builtin_fma(ratio(1, 3), ratio(1, 3), ratio(2, 3)), "7/9");
}

NOINLINE static void integers(volatile int64_t big) {
  EXPECT((double)big, "9007199254740993");
  EXPECT((double)(uint64_t)-big, "18437736874454810623");
  EXPECT((float)(int)(big >> 29 | 1), "16777217");
  EXPECT_TRUE((int64_t)(double)big == big);
  EXPECT_TRUE((int64_t)((double)big - lost() * 1e19) == big - 1);
  EXPECT_TRUE((int)(5 - lost()) == 4 && (int)(lost() - 5) == -4 && (unsigned)(5 + lost()) == 5);
  EXPECT(floor(5 - lost()), "4");
  EXPECT(ceil(5 + lost()), "6");
  EXPECT(trunc(lost() - 1), "-0");
  EXPECT(round(2.5 - lost()), "2");
  EXPECT(rint(2.5 + lost()), "3");
}

NOINLINE static void special_values(volatile double zero) {
  EXPECT(-zero - zero, "-0");
  EXPECT(zero - zero, "0");
  EXPECT(zero * -ratio(1, 3), "-0");
  EXPECT(zero / -ratio(1, 3), "-0");
  EXPECT(sqrt(-zero), "-0");
  EXPECT(1 / zero + ratio(1, 3), "inf");
  EXPECT(ratio(1, 3) + 1 / (1 / zero), "1/3");
  EXPECT(zero / zero, "nan");
  EXPECT(fmin(zero / zero, ratio(1, 3)), "1/3");
  EXPECT_TRUE(1 / zero + 1 == 1 / zero && !(1 / zero + 1 > 1 / zero));
  EXPECT_TRUE(!isinf(1 / lost()) && !isnan(lost() / lost()) && signbit(zero - lost()));
  EXPECT(1 / lost(), "1e20 ~45");
}

NOINLINE static double shifted(double x, double shift) { return x + shift - shift; }

NOINLINE static void asked_for_rounding(void) {
  EXPECT(ratio(8, 3) + 0x1.8p52 - 0x1.8p52, "3");
  EXPECT(ratio(7, 3) + 0x1p52 - 0x1p52, "2");
  EXPECT(ratiof(8, 3) + 0x1.8p23f - 0x1.8p23f, "3");
  EXPECT(ratio(1, 3) + 0x1.8p48 - 0x1.8p48, "5/16");
  EXPECT(shifted(ratio(8, 3), 0x1.8p52), "3");
  volatile double kept = ratio(7, 3) + 0x1p52;
  EXPECT(kept - 0x1p52, "2");
  EXPECT(shifted(0.25, 1e16), "1/4");
}

NOINLINE static void loops(int count) {
  double a = ratio(1, 3), b = ratio(1, 7), before = 0;
  for (int i = 0; i < count; i++) {
    double next = a + b;
    before = a, a = b, b = next;
  }
  EXPECT(before, "23/21");
  EXPECT(b, "59/21");
  if (count & 1)
    goto inside;
  do {
    a = -a;
  inside:
    before = a, a = b, b = before;
  } while (count--);
  EXPECT(a, "12/7");
}

int main(void) {
  volatile int five = 5;
  first_decision();
  types(3);
  integers(9007199254740993);
  special_values(0);
  asked_for_rounding();
  loops(five);
}
