// Values that print alike but for their signs each excuse their own printout, in either order.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %status 1 bmoa explain --bisect --json -- %clang -O2 -march=x86-64-v3 %s > answer.json
// RUN: jq -e '[.outputs[].kind] == ["value", "value", "value", "value"]' answer.json
#include <stdio.h>

static volatile double tenth = 0.1, ten = 10;

int main(void) {
  double fused = (tenth * ten - 1) * 0x1p54; // 1 with FMA, and else 0
  printf("%.2f\n", 0.161 + 0.12 * fused);
  printf("%.2f\n", 0.162 - 0.44 * fused);
  printf("%.2f\n", 0.362 + 0.12 * fused);
  printf("%.2f\n", 0.361 - 0.84 * fused);
}
