// An output that is steady in both builds, but varies in a variant, must not get anything blamed.
// Here that is the variant with reciprocals and no contraction, on its first run.
//
// RUN: %scratch
// RUN: %status 1 bmoa explain --json --depth function --reference none \
// RUN:   -- %fused -freciprocal-math %s > answer 2> log
// RUN: grep 'starting again: an output varies' log
// RUN: jq -e '.mechanisms == ["contraction"] and (.culprits | map(.function)) == ["residue"]' answer
// RUN: jq -e '(.unstable | map(.id)) == ["share"]' answer
// RUN: bmoa audit bmoa-out
#include <stdio.h>
#include <stdlib.h>

static double residue(double a, double b) { return a * b - 1; }
static int crates(double parts) { return (int)(parts / 49); }

int main(void) {
  volatile double tenth = 0.1, ten = 10, parts = 196;
  double left = residue(tenth, ten);
  printf("residue %g\n", left);
  printf("share %d\n", left == 0 && crates(parts) == 3 && *getenv("BMOA_REPEAT") == '0');
  return 0;
}
