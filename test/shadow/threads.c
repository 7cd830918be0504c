// RUN: %shadowed %clang %s
#include "expect.h"
#include <pthread.h>

enum { THREADS = 4, ROUNDS = 2000 };
static _Atomic double total = 1;
static double exchanged = 1;
static _Thread_local double own;

NOINLINE static double twice(double x) { return 2 * x; }

// The terms are too small to change the native totals, so only shadows can be lost.
static void *work(void *result) {
  for (int i = 0; i < ROUNDS; i++) {
    own += twice(ratio(1, 7));
    total += 0x1p-70;
    double seen, wanted;
    __atomic_load(&exchanged, &seen, __ATOMIC_RELAXED);
    do
      wanted = seen + 0x1p-70;
    while (!__atomic_compare_exchange(&exchanged, &seen, &wanted, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
  }
  *(double *)result = own;
  return 0;
}

int main(void) {
  pthread_t threads[THREADS];
  double results[THREADS];
  for (int i = 0; i < THREADS; i++)
    pthread_create(&threads[i], 0, work, &results[i]);
  for (int i = 0; i < THREADS; i++) {
    pthread_join(threads[i], 0);
    EXPECT(results[i], "4000/7 ~4");
  }
  EXPECT(total - 1, "8000/0x1p70");
  EXPECT(exchanged - 1, "8000/0x1p70");
}
