/* Every function is fused. Every EVERY-th gets inputs on which that shows. */
#include <math.h>
#include <stdio.h>

/* clang-format off */
#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) \
                X(12) X(13) X(14) X(15) X(16) X(17) X(18) X(19) X(20) X(21) X(22) X(23)
/* clang-format on */
#define DEFINE(n)                                                                                  \
  static double f##n(double a, double b) { return a * b - 1; }
#define PRINT(n) printf(#n " %g\n", f##n(n % EVERY ? half : tenth, ten));
EACH(DEFINE)

/* These two are fused only once they are inlined. */
static double f99(double a, double b) { return a * b; }
static double less_one(double p) { return p - 1; }

/* It is rewritten only where its caller's constant reaches it, which a screen cannot see. */
static void powers(volatile double *x, int count, double exponent) {
  for (int i = 0; i < count; i++)
    printf("power %a\n", pow(*x + i, exponent));
}

int main(void) {
  volatile double half = 0.5, tenth = 0.1, ten = 10;
  EACH(PRINT)
  printf("joint %g\n", less_one(f99(tenth, ten)));
#ifdef POWERS
  powers(&tenth, 4, 13);
#endif
  return 0;
}
