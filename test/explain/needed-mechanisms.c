// Taking `reciprocal` from an operation that does not divide can still change what LLVM makes of
// it. That must not get it named: a culprit lists only what its fix needs.
//
// RUN: %scratch
// RUN: %status 1 bmoa explain --json --reference none -- %clang -O3 -march=x86-64-v3 -ffast-math %s > answer
// RUN: jq -e '.culprits | map(select(.function == "square") | .mechanisms) == [["contraction"]]' answer
// RUN: jq -e '.culprits | map(select(.function == "fill") | .mechanisms) == [["reciprocal"]]' answer
// RUN: jq -e '.fix.policy | test("^\\[contraction]\nline:[^\n]*\n\\[reciprocal]\nline:[^\n]*\n$")' answer
#include <stdio.h>

enum { N = 12 };
static double a[N][N], b[N][N];

__attribute__((noinline)) static void fill(int start) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      a[i][j] = (i * j + start) / 7.0;
}

__attribute__((noinline)) static void square(int t) {
  for (int r = 0; r < N; r++)
    for (int s = 0; s < N; s++)
      b[r][s] += a[r][t] * a[s][t];
}

int main(int argc, char **argv) {
  fill(argc);
  for (int t = 0; t < N; t++)
    square(t);
  for (int i = 0; i < N; i++)
    printf("%a %a\n", b[i][i], b[i][N - 1 - i]);
}
