// Under each umbrella flag, every culprit gets the mechanism that acts in it.
//
// RUN: %scratch
// DEFINE: %{explain} = %status 1 bmoa explain --json --depth function --reference none -- %fused %s
// DEFINE: %{check} = jq -e '.mechanism == "mixed" and (.culprits | map([.function, .mechanism]) | sort) \
// DEFINE:   == [["crates", "reciprocal"], ["residue", "contraction"]]'
// RUN: %{explain} -Ofast | %{check}
// RUN: %{explain} -ffp-model=fast | %{check}
// RUN: %{explain} -funsafe-math-optimizations | %{check}
//
// No culprit lists a mechanism that its fix does not need, nor has lines that were not searched.
// RUN: jq -se 'map(select(.context.subject == "culprit").context.mechanisms | length) == [1, 1]' bmoa-out/records.jsonl
// RUN: bmoa report bmoa-out | grep -c 'mixed-culprits.c: deviation: ' | grep -x 2
#include <stdio.h>

static int crates(double parts) { return (int)(parts / 49.0); }
static double residue(double a, double b, double c) { return a * b - c; }
static double half(double x) { return x / 2; }

int main(void) {
  volatile double in[] = {196, 0.1, 10, 1};
  printf("%d %g %g\n", crates(in[0]), residue(in[1], in[2], in[3]), half(in[1]));
  return 0;
}
