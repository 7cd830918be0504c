// A line belongs to the file that #line gives it.
//
// RUN: %scratch
// RUN: %status 1 bmoa explain --reference none -- %fused %s | grep '^model.y:40: .* in .square.;'
// RUN: %status 1 bmoa explain --json --reference none -- %fused -DBOTH %s > both.json
// RUN: jq -e '.culprits | map([.lines, .lines_elsewhere]) == [[[13], [{file: "model.y", line: 40}]]]' both.json
#include <stdio.h>

static volatile double first;

static double square(double a) {
#ifdef BOTH
  first = a * a - 1;
#endif
#line 40 "model.y"
  return a * a - 1;
}

int main(int argc, char **argv) {
  double second = square(1 + argc * 0x1p-30);
  printf("%a %a\n", first, second);
}
