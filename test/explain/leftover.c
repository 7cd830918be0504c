// A difference that no mechanism explains is reported as unknown, beside the one that is explained.
//
// RUN: %scratch
// RUN: %status 1 bmoa explain --json --reference none -- %fused -fdenormal-fp-math=preserve-sign %s > answer 2> log
// RUN: grep 'starting again .*: a difference remains with every mechanism off' log
// RUN: jq -e '.leftover and (.culprits | map(.function)) == ["residue"] and .fix.reach == "build"' answer
// RUN: jq -se 'any(.context.subject == "leftover" and .mechanism == "unknown")' bmoa-out/records.jsonl
#include <stdio.h>

static double residue(double a, double b, double c) { return a * b - c; }

int main(void) {
  volatile double in[] = {0.1, 10, 1};
  printf("%g\n", residue(in[0], in[1], in[2]));
  // Folded when compiled, to zero if subnormals are said to be flushed.
  double tiny = 0x1p-1022;
  printf("%g\n", tiny / 4);
  return 0;
}
