// A test that fails at once and passes slowly is searched mostly by runs that fail. Here one
// culprit hides behind another, since the test stops at its first failure.
//
// RUN: %scratch
// RUN: %status 1 bmoa explain --json --depth function --reference none -- %fused %s > answer 2> log
// RUN: jq -e '(.culprits | map(.function) | sort) == ["f11", "f3", "f7"] and .complete' answer
// RUN: grep 'verified cure: add -ffp-contract=off for .*failing-test.c' log
// RUN: bmoa audit bmoa-out
#include <stdio.h>

#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(17)
#define DEFINE(n)                                                                                  \
  __attribute__((noinline)) static double f##n(double a, double b) { return a * b - 1; }
#define CHECK(n)                                                                                   \
  if (f##n(n % 4 == 3 && n < 12 ? tenth : half, n % 4 == 3 && n < 12 ? ten : two) != 0)            \
    return printf("check %d failed\n", n), 1;
EACH(DEFINE)

int main(void) {
  volatile double half = 0.5, two = 2, tenth = 0.1, ten = 10;
  EACH(CHECK)
  puts("passed");
  return 0;
}
