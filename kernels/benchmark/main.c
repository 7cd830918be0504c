/* Prints the CPU time of a kernel's fastest step in microseconds, and its peak memory in KiB. With
 * an argument, takes that many steps; otherwise as many as fit in a fifth of a second. */
#include "benchmark.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int argc, char **argv) {
  long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 4;
  set_up();
  double end = argc > 1 ? 0 : cpu_seconds() + 0.2;
  double fastest = INFINITY;
  for (long done = 0; done < steps || cpu_seconds() < end; done++) {
    double start = cpu_seconds();
    step();
    fastest = fmin(fastest, cpu_seconds() - start);
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("%.1f %ld\n", 1e6 * fastest, usage.ru_maxrss);
  return 0;
}
