// Vectors of any width, and loops that LLVM vectorizes with their shadows.
// RUN: %shadowed %clang %s -Wno-psabi
#include "expect.h"

typedef float Floats3 __attribute__((ext_vector_type(3)));
typedef double Doubles16 __attribute__((vector_size(128)));
typedef long Longs16 __attribute__((vector_size(128)));
typedef _Float16 Halves4 __attribute__((vector_size(8)));

NOINLINE static Floats3 cross(Floats3 a, Floats3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
NOINLINE static Doubles16 squares(Doubles16 x) { return x * x; }

NOINLINE void smooth(double *to, const double *from, float *narrow, int count) {
  for (int i = 1; i < count; i++) {
    to[i] = from[i] > 10 ? (from[i - 1] + from[i]) / 7 : 0;
    narrow[i] = narrow[i] / 3;
  }
}

int main(void) {
  Floats3 normal = cross((Floats3){1, 2, 3} / ratiof(3, 1), (Floats3){1, 0, 1} / ratiof(7, 1));
  EXPECT(normal.x, "2/21");
  EXPECT(normal.z, "-2/21");

  Longs16 counts = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  Doubles16 x = squares(__builtin_convertvector(counts, Doubles16) / 3);
  volatile int lane = 13;
  x[lane - 1] = ratio(1, 7);
  EXPECT(x[lane], "169/9");
  EXPECT(x[12], "1/7");
  EXPECT(__builtin_reduce_max(x), "25");
  EXPECT(__builtin_elementwise_sqrt(x)[5], "5/3");
  EXPECT_TRUE((x + lost() > x)[0] == -1);
  volatile Halves4 halves = {1, 2, 3, 4};
  EXPECT((halves / 3)[3], "4/3");

  double from[100], to[100];
  float narrow[100];
  for (int i = 0; i < 100; i++)
    from[i] = ratio(i, 3), narrow[i] = i;
  smooth(to, from, narrow, 100);
  EXPECT(to[51], "101/21");
  EXPECT(to[20], "0");
  EXPECT(narrow[50], "50/3");
}
