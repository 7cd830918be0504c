#include <stdio.h>
__attribute__((noinline)) double height(double x) { return x / 3; }
double slope(double x, double h) { return (height(x + h) - height(x)) / h; }
int main(void) {
  volatile double x = 5, h = 0x1p-30;
  printf("slope %.17g\n", slope(x, h));
}

// RUN: rm -rf %t && mkdir %t && cd %t && cp %s slope.c
// RUN: %status 1 bmoa explain --depth mechanism -- %clang -O2 -freciprocal-math slope.c
// RUN: %python %S/Inputs/pages.py amplifier bmoa-out
