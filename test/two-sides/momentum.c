#include <stdio.h>

enum { SITES = 20000 };
static double velocity[SITES];

static double total_momentum(void) {
  double total = 0;
#pragma omp parallel for schedule(static) reduction(+ : total)
  for (int i = 0; i < SITES; i++)
    total += velocity[i];
  return total;
}

int main(void) {
  for (int i = 0; i < SITES; i++)
    velocity[i] = (i * 7919 % 1009) / 977.0;
  printf("momentum %.17g\n", total_momentum());
}

// RUN: %scratch
// RUN: %deviates --baseline-run 'OMP_NUM_THREADS=1 ./a.out' --run 'OMP_NUM_THREADS=2 ./a.out' \
// RUN:   -- %clang -O2 -fopenmp %s | %answer | FileCheck %s
// RUN: bmoa audit bmoa-out
// CHECK: work-split: degradation
// CHECK: in total_momentum{{.*}}, lines {{8|9|10}}
