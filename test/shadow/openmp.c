// REQUIRES: llvm-22
// RUN: env OMP_WAIT_POLICY=passive %shadowed %clang -fopenmp %s
#include "expect.h"

int main(void) {
  // The library combines a few threads with atomics, and many in a tree.
  for (int threads = 2; threads <= 10; threads += 4) {
    double sum = 0, largest = 0, shared = 0, step = ratio(1, 3);
    float small = 0, weight = ratiof(1, 7);
#pragma omp parallel for num_threads(threads) firstprivate(step, weight) reduction(+ : sum, small) reduction(max : largest)
    for (int i = 1; i <= 100; i++) {
      sum += i * step;
      small += weight;
      largest = largest > i * step ? largest : i * step;
#pragma omp atomic
      shared += step * step;
    }
    EXPECT(sum, "5050/3");
    EXPECT(small, "100/7");
    EXPECT(largest, "100/3");
    EXPECT(shared, "100/9");
  }

  double x = ratio(1, 3), result = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp task firstprivate(x)
  result = x / 3;
  EXPECT(result, "1/9");
}
