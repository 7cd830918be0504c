#include <stdio.h>
__attribute__((noinline)) float third(float v) { return v / 3; }
int main(void) {
  volatile float five = 5;
  int fails = third(five) != 5.0f / 3;
  printf("[ RUN      ] Thirds.Exact\n[%s] Thirds.Exact (0 ms)\n", fails ? "  FAILED  " : "       OK ");
  return fails;
}

// RUN: rm -rf %t && mkdir %t && cd %t && cp %s thirds.c
// RUN: %status 1 bmoa explain -- %clang -O2 -freciprocal-math thirds.c
// RUN: %python %S/Inputs/pages.py failure bmoa-out
