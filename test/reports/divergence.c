#include <stdio.h>
int main(void) {
  volatile double step = -2.5;
  printf("step %u\n", (unsigned)step);
}

// REQUIRES: aarch64
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s step.c
// RUN: %status 1 bmoa explain --baseline=--target=x86_64-linux-gnu -- \
// RUN:   %clang --target=aarch64-linux-gnu -O2 step.c
// RUN: %python %S/Inputs/pages.py divergence bmoa-out
