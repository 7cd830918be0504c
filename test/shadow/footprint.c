// Arithmetic allocates nothing, and memory follows the live data, not the length of the run.
// RUN: env LEVELS=-O2 %shadowed %clang %s
#include "expect.h"
#include <stdlib.h>
#include <sys/resource.h>

void *__libc_malloc(size_t size);
static volatile long allocations;

NOINLINE void *malloc(size_t size) {
  allocations++;
  return __libc_malloc(size);
}

NOINLINE static double work(int count) {
  double *values = malloc(count * sizeof *values), sum = 0;
  for (int i = 0; i < count; i++)
    values[i] = ratio(i, 3);
  for (int i = 0; i < count; i++)
    sum += values[i] > 0 ? __builtin_sqrt(values[i] * values[i]) / values[i] : 1;
  free(values);
  return sum / count / 7;
}

static long peak_after(int rounds) {
  for (int i = 0; i < rounds; i++) {
    long before = allocations;
    double result = work(20000 - i % 3 * 5000);
    EXPECT_TRUE(allocations == before + 1);
    EXPECT(result, "1/7 ~8");
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int main(void) {
  long first = peak_after(3);
  EXPECT_TRUE(peak_after(30) < first + 512);
}

// UNSUPPORTED: asan-runtime
