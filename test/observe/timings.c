// Timings and dates are found unstable even where quick runs print the same, and results beside
// them still count. The later run is slower, as variants may be.
// RUN: %clang -O1 %s %observe -o %t
// RUN: for repeat in 0 1 2; do env BMOA_REPEAT=$repeat %record %t.$repeat %t; done
// RUN: env BMOA_REPEAT=0 %record %t.slow %t slow && %record %t.changed %t slow changed
// DEFINE: %{compare} = %compare --repeat %t.1 --repeat %t.2 %t.0
// RUN: %{compare} %t.slow | FileCheck %s --check-prefixes=CHECK,SLOW --match-full-lines
// RUN: %{compare} %t.changed | FileCheck %s --check-prefixes=CHECK,CHANGED --match-full-lines
// CHECK-DAG: unstable whole seconds:
// CHECK-DAG: unstable year:
// CHECK-DAG: unstable step/ms[0]:
// SLOW:      deviating 0, neutral
// CHANGED:      whole seconds/norm: double 1.5 2.5 {{.*}}
// CHANGED-NEXT: row[4]: double 1.5 2.5 {{.*}}
// CHANGED-NEXT: bare[1]: double 1.5 2.5 {{.*}}
// CHANGED-NEXT: report: double 1.5 2.5 {{.*}}
// CHANGED-NEXT: stamped.bin@22: {{.*}}
// CHANGED:      deviating 5, unknown
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static int delay;

// Time passes more quickly in the slow runs, which saves the test from waiting.
__attribute__((noinline)) static double now(void) {
  static int readings;
  struct timeval moment;
  gettimeofday(&moment, NULL);
  return (double)moment.tv_sec + (double)moment.tv_usec * 1e-6 + delay * readings++;
}

int main(int argc, char **argv) {
  delay = argc > 1 ? 7 : 0;
  double result = argc > 2 ? 2.5 : 1.5;
  time_t start = time(NULL);
  printf("whole seconds %ld, norm %g\n", time(NULL) - start + delay, result);
  printf("year %d\n%s", localtime(&start)->tm_year + delay, ctime(&start));
  for (int step = 0; step < 20; step++) {
    double begin = now();
    printf("step %d ms %d\n", step, (int)((now() - begin) * 10) * 100);
  }
  puts("row");
  for (int row = 0; row < 3; row++) {
    clock_t begin = clock();
    double cells[] = {row == 2 ? result : 1, (double)((clock() - begin) / CLOCKS_PER_SEC + delay)};
    for (int column = 0; column < 2; column++)
      printf("%g ", cells[column]);
    puts("");
  }
  puts("bare");
  printf("%g\n", now());
  printf("%g\n", result);

  // A time limit that is polled does not run out.
  int turns = 0;
  for (time_t begin = time(NULL); turns < 1000 && time(NULL) - begin < 10;)
    turns++;
  printf("turns %d\n", turns);

  // Nor does a short wait grow long.
  struct timespec deadline, after;
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  clock_gettime(CLOCK_REALTIME, &deadline);
  pthread_cond_timedwait(&(pthread_cond_t)PTHREAD_COND_INITIALIZER, &mutex, &deadline);
  clock_gettime(CLOCK_REALTIME, &after);
  if (after.tv_sec - deadline.tv_sec > 5)
    abort();

  char name[64], scratch[] = "scratchXXXXXX";
  time_t date = start + delay;
  strftime(name, sizeof name, "report-%Y-%m-%d-%H:%M:%S.txt", gmtime(&date));
  fprintf(fopen(name, "w"), "report %g\n", result);
  close(mkstemp(scratch));
  fputs("working in ", stderr);
  fputs(scratch, stderr);
  fwrite((double[]){1, (double)date, result}, sizeof(double), 3, fopen("stamped.bin", "w"));
}
