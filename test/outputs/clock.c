// Timings never count, and results count though the program reads the clock.
// RUN: %scratch
// DEFINE: %{build} = -- %clang -O2 -ffast-math -I%S/Inputs %s -lm
// DEFINE: %{blames} = jq -e '[.culprits[].function] == ["compensated"] and .fix and (.leftover | not)' answer
// RUN: %status 1 %ask --run './a.out limit' %{build} > answer && %{blames}
// RUN: %status 1 %ask --run './a.out seed' %{build} > answer && %{blames}
// RUN: %status 1 %ask --run './a.out timed result' %{build} > answer && %{blames}
// RUN: jq -e '[.outputs[].id] == ["sum"] and any(.set_aside[]; .id == "seconds" and .reason == "clock")' answer
// RUN: bmoa audit bmoa-out
// RUN: %ask --run './a.out timed' %{build}
// RUN: %ask --run './a.out slower' %{build}
//
// Other tools take their timings from the same clock.
// RUN: %ask --run 'bash -c "time ./a.out slower; date; echo took $SECONDS"' %{build}
// RUN: %ask --run '%python %S/Inputs/stopwatch.py ./a.out slower' %{build}
//
// Programs that wait for the clock end.
// RUN: %status 1 %ask --timeout 20 --depth mechanism --run './a.out wait' %{build} > answer
// RUN: jq -e '[.outputs[].id] == ["sum"]' answer
#include "results.h"

#include <semaphore.h>

static double now(void) {
  struct timespec moment;
  clock_gettime(CLOCK_MONOTONIC, &moment);
  return (double)moment.tv_sec + (double)moment.tv_nsec * 1e-9;
}

static void print_timings(double start, time_t date) {
  double elapsed = now() - start;
  double coarse = difftime(time(NULL), date);
  volatile double total = elapsed, coarse_total = coarse;
  printf("steady %d\n%s", 7, ctime(&date));
  printf("elapsed %g\nrate %g\nshare %.17g\n", elapsed, 1 / elapsed, 100 * elapsed / total);
  printf("seconds %g\nper second %g\npart %g\n", coarse, 1 / coarse_total, 100 * coarse / coarse);
  printf("hundredths %d\npid %d\nat %p\n", (int)(elapsed * 100), getpid(), (void *)&start);
}

int main(int argc, char **argv) {
  double start = now();
  time_t date = time(NULL);
  CASE("limit") {
    clock_t begin = clock();
    double sum = 0;
    for (int i = 0; i < 10 && clock() - begin < CLOCKS_PER_SEC; i++)
      sum += compensated(100000 + i);
    printf("sum %g\n", sum);
  }
  CASE("seed") {
    srand((unsigned)date);
    printf("sum %g\n", compensated(100000 + rand() % 100000));
  }
  CASE("timed") {
    if (argc > 2)
      printf("sum %g\n", compensated(100000 * argc));
    print_timings(start, date);
  }
  CASE("slower") {
    usleep(drops_compensation() ? 10000 : 60000);
    print_timings(start, date);
  }
  CASE("wait") {
    long turns = 0;
    while (now() - start < 0.02)
      turns++;
    sem_t never;
    struct timespec deadline;
    sem_init(&never, 0, 0);
    timespec_get(&deadline, TIME_UTC);
    deadline = (struct timespec){deadline.tv_sec, deadline.tv_nsec + 20000000};
    sem_timedwait(&never, &deadline);
    printf("turns %ld\nsum %g\n", turns, compensated(100000 * argc));
  }
}
