// The double-double functions of the runtime against MPFR, on seeded arguments of all sizes.
// RUN: %clang -O1 -I%root/runtime %s -o %t -L%build/lib/bmoa/$(uname -m) -Wl,-rpath,%build/lib/bmoa/$(uname -m) -lbmoa-wide -lmpfr -lm
// RUN: %t
#include "abi/shadow.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <mpfr.h>

#define ONE(name) {#name, BMOA_MATH_##name, mpfr_##name, NULL}
#define TWO(name) {#name, BMOA_MATH_##name, NULL, mpfr_##name}
static const struct {
  const char *name;
  BmoaMath id;
  int (*of_1)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
  int (*of_2)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
} functions[] = {ONE(exp),  ONE(exp2), ONE(exp10), ONE(expm1), ONE(log),  ONE(log2),  ONE(log10),
                 ONE(log1p), ONE(cbrt), ONE(sin),   ONE(cos),   ONE(tan),  ONE(asin),  ONE(acos),
                 ONE(atan), ONE(sinh), ONE(cosh),  ONE(tanh),  TWO(pow),  TWO(atan2), TWO(hypot)};

static BmoaPair draw(mpfr_ptr exact) {
  double high = ldexp(drand48() * 2 - 1, (int)(lrand48() % 3 ? lrand48() % 8 - 2 : lrand48() % 80 - 55));
  high = lrand48() % 8 == 0 ? rint(high) : lrand48() % 8 == 0 ? 1 + high : high;
  double low = lrand48() % 3 ? high * 0x1p-54 * (drand48() - 0.5) : 0;
  mpfr_set_d(exact, high, MPFR_RNDN);
  if (low != 0)
    mpfr_add_d(exact, exact, low, MPFR_RNDN);
  return (BmoaPair){high, low};
}

int main(void) {
  mpfr_t x, y, exact, error;
  mpfr_inits2(200, x, y, exact, error, NULL);
  srand48(1);
  int failures = 0;
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
    for (int round = 0; round < 1000; round++) {
      BmoaPair a = draw(x), b = functions[i].of_2 ? draw(y) : a;
      functions[i].of_1 ? functions[i].of_1(exact, x, MPFR_RNDN) : functions[i].of_2(exact, x, y, MPFR_RNDN);
      BmoaPair found = bmoa_wide_math_pair(functions[i].id, a.high, a.low, b.high, b.low);
      double wanted = mpfr_get_d(exact, MPFR_RNDN);
      mpfr_sub_d(error, exact, found.high, MPFR_RNDN);
      mpfr_sub_d(error, error, found.low, MPFR_RNDN);
      double relative = fabs(mpfr_get_d(error, MPFR_RNDN) / wanted);
      bool good = isnan(wanted) ? isnan(found.high)
                  : fabs(wanted) > 0x1p-900 && isfinite(wanted) ? relative < 0x1p-90 : found.high == wanted;
      if (!good && failures++ < 20)
        printf("%s(%a + %a, %a) is off by %g\n", functions[i].name, a.high, a.low, b.high, relative);
    }
  return failures != 0;
}

// UNSUPPORTED: asan-runtime
