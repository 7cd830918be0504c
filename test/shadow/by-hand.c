// With observation: the printf family, also through a va_list that is used twice.
// RUN: %clang -O2 -g $(bmoa flags --cc %clang --shadow mpfr) %s -o %t && %t 2>&1 >/dev/null | FileCheck %s
// RUN: %clang -Os -flto -fuse-ld=lld $(bmoa flags --cc %clang --shadow wide) %s -o %t && %t 2>&1 >/dev/null | FileCheck %s
// RUN: %clang -O2 $(bmoa flags --cc %clang --shadow wide) -c %s -o %t.o -Rpass=loop-vectorize 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %clang -O2 $(bmoa flags --cc %clang --shadow mpfr) -mllvm -bmoa-shadow-checks %s -o %t
// RUN: env BMOA_CHECK=lost-shadows %t 2>&1 >/dev/null | FileCheck %s --check-prefixes=CHECK,MOVED
// RUN: env BMOA_CHECK=sideways %status 2 %t 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: bmoa: BMOA_CHECK is 'sideways', which is no check
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void note(const char *format, ...) {
  for (int round = 0; round < 2; round++) {
    va_list list;
    va_start(list, format);
    vprintf(format, list);
    va_end(list);
  }
}

void halve(float *values, int count) {
  // REMARK: by-hand.c:[[#@LINE+1]]:3: remark: vectorized loop
  for (int i = 0; i < count; i++)
    values[i] /= 2;
}

int main(void) {
  volatile double one = 1;
  // The two values have the same bits.
  // CHECK: shadow 0.3333333333333333333
  // CHECK: shadow 0.3333333333333333148
  printf("%g %g\n", one / 3, 1.0 / 3);
  // CHECK-COUNT-2: shadow 0.1428571428571428571
  note("%d %g\n", 7, one / 7);
  char digits[40];
  snprintf(digits, sizeof digits, "%a", one / 3);
  // MOVED: shadow 0.33333333333333448
  printf("%g\n", strtod(digits, NULL));
}
