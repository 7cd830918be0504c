/* The sum of x by four threads, whose shares and order of arrival differ from run to run. */
#include "kernel.h"

#include <sched.h>

enum { CHUNK = 16 };

real kernel(size_t n, const real *x, const real *y) {
  (void)y;
  real sum = 0;
#pragma omp parallel for num_threads(4) schedule(dynamic, CHUNK) reduction(+ : sum)
  for (size_t i = 0; i < n; i++) {
    /* The loop is so short that one thread would finish it before the others woke up. */
    if (i % CHUNK == 0)
      sched_yield();
    sum += x[i];
  }
  return sum;
}
