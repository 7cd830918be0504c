// Every real and complex function of C99, in float, double and long double.
// RUN: env LEVELS=-O1 %shadowed %clang %s
// RUN: env LEVELS=-O1 KINDS=mpfr %shadowed %clang %s -fno-math-errno
#define _GNU_SOURCE
#include "expect.h"
#include <errno.h>
#include <tgmath.h>

#define VALUE(value, expected)                                                                     \
  (sizeof(value) > 8 ? EXPECT_LONG(value, expected) : EXPECT(value, expected))

#define CHECK_FUNCTIONS(T, suffix)                                                                 \
  T x = (T)two / 7, y = (T)(two + 3) / 3, whole;                                                   \
  T complex z = __builtin_complex(-y, x);                                                          \
  int n;                                                                                           \
  VALUE(fmod(y, x), "5/21");                                                                       \
  VALUE(remainder(y, x), "-1/21");                                                                 \
  VALUE(remquo(y, x, &n), "-1/21");                                                                \
  EXPECT_TRUE(n == 6);                                                                             \
  VALUE(frexp(x, &n), "4/7");                                                                      \
  EXPECT_TRUE(n == -1 && ilogb(x) == -2 && lround(y) == 2 && llrint(-y) == -2);                    \
  VALUE(modf##suffix(-y, &whole), "-2/3");                                                         \
  VALUE(whole, "-1");                                                                              \
  VALUE(ldexp(x, 3) + scalbn(x, -1), "17/7");                                                      \
  VALUE(logb(x) + nearbyint(y) + fdim(y, x), "29/21");                                             \
  VALUE(fma(x, y, copysign(x, -y)), "4/21");                                                       \
  VALUE(fmax(x, y) - fmin(x, y), "29/21");                                                         \
  VALUE(__builtin_powi##suffix(y, -two), "9/25");                                                  \
  VALUE(creal(z * z), "1189/441");                                                                 \
  VALUE(cimag(z / conj(z)), "-420/1261")

static void in_float(volatile int two) {
  CHECK_FUNCTIONS(float, f);
#include "libm_values.inc"
}

static void in_double(volatile int two) {
  CHECK_FUNCTIONS(double, );
#include "libm_values.inc"
  sincos(x, &y, &whole);
  EXPECT(y / sin(x) + whole / cos(x), "2");
  EXPECT_TRUE(floor(log10(500.0 * two)) == 3 && floor(log2(4.0 * two)) == 3);
  EXPECT_TRUE(pow(8.0 * two, 0.75) == 8 && cbrt(13.5 * two) == 3 && hypot(3.0, 2.0 * two) == 5);
  EXPECT(nextafter(1.0 * two, 3.0), "0x1.0000000000001p1");
  errno = 0;
  EXPECT(log(-x), "nan");
  EXPECT_TRUE(!(math_errhandling & MATH_ERRNO) || errno == EDOM);
}

static void in_long_double(volatile int two) {
  CHECK_FUNCTIONS(long double, l);
#include "libm_values.inc"
}

int main(void) {
  in_float(2);
  in_double(2);
  in_long_double(2);
}
