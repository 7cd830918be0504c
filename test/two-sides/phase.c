#include <stdint.h>
#include <stdio.h>

uint32_t phase_step(double hertz, double sample_rate) {
  double turns = hertz / sample_rate;
  return (uint32_t)(turns * 4294967296.0);
}

int main(int argc, char **argv) {
  double tones[] = {440.0, 1200.0, -700.0};
  for (int i = 0; i < 3; i++)
    printf("step %u\n", phase_step(tones[i] * argc, 48000.0));
}

// REQUIRES: aarch64
// RUN: %scratch
// RUN: %deviates --baseline=--target=x86_64-linux-gnu -- %clang --target=aarch64-linux-gnu -O2 %s \
// RUN:   | %answer | FileCheck %s
// RUN: bmoa audit bmoa-out
// CHECK: invalid-conversion: unknown
// CHECK: in phase_step, lines 6
