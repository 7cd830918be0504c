// The checks of rounding reach long double, and leave parsing alone.
// REQUIRES: x86-64-v3
// RUN: %clang -O2 $(bmoa flags --cc %clang --shadow wide) -mllvm -bmoa-shadow-checks %s -o %t
// RUN: env BMOA_CHECK=round-up %t | grep -x '0xa.aaaaaaaaaaaaaabp-5 0xc.ccccccccccccccdp-7'
// RUN: env BMOA_CHECK=round-down %t | grep -x '0xa.aaaaaaaaaaaaaaap-5 0xc.ccccccccccccccdp-7'
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  volatile long double one = 1;
  const char *volatile tenth = "0.1";
  printf("%La %La\n", one / 3, strtold(tenth, NULL));
}
