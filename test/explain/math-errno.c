// Without errno, the failure of a square root goes unnoticed. No policy can undo that.
//
// RUN: %scratch
// RUN: %status 1 bmoa explain --json --reference none -- %clang -O2 -fno-math-errno %s -lm > answer
// RUN: jq -e '.mechanism == "math-errno" and .fix.compile_flags[0].flags == "-fmath-errno"' answer
// RUN: jq -e '.culprits | map([.function, .lines, .passes[0]]) == [["root", [12], "front end"]]' answer
#include <errno.h>
#include <math.h>
#include <stdio.h>

__attribute__((noinline)) static void root(volatile double *x) {
  *x = sqrt(*x);
}

static double lowest(double x) { return floor(x) + cos(0.5 * x); }

int main(void) {
  volatile double x = -2, y = 2.5;
  printf("lowest %g\n", lowest(y));
  *(volatile int *)&errno = 0;
  root(&x);
  printf("failed %d\n", *(volatile int *)&errno);
  return 0;
}
