// With observation: the printf family, also through a va_list that is used twice.
// RUN: %clang -O2 -g $(bmoa flags --cc %clang --shadow mpfr) %s -o %t && %t 2>&1 >/dev/null | FileCheck %s
// RUN: %clang -Os -flto -fuse-ld=lld $(bmoa flags --cc %clang --shadow wide) %s -o %t && %t 2>&1 >/dev/null | FileCheck %s
// RUN: %clang -O2 $(bmoa flags --cc %clang --shadow wide) -c %s -o %t.o -Rpass=loop-vectorize 2>&1 | FileCheck %s --check-prefix=REMARK
#include <stdarg.h>
#include <stdio.h>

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
}
