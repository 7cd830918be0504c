// A later run that is slower, as variants may be, agrees even where quick runs print the same
// timings. Results beside them still count.
// RUN: %clang -O1 %s %observe -o %t
// RUN: %record %t.0 %t && %record %t.changed %t changed && %record %t.later %t later
// RUN: env BMOA_CLOCK=slow %record %t.1 %t && env BMOA_CLOCK=slow %record %t.changed.1 %t changed
// RUN: env BMOA_CLOCK=jumping %record %t.jumping %t
// RUN: %compare --repeat %t.1 --changed-repeat %t.changed.1 --jumping %t.jumping --later %t.later \
// RUN:   %t.0 %t.changed | FileCheck %s --match-full-lines
// CHECK-NOT:  comparator_learn says otherwise
// CHECK-DAG:  aside stderr:1: varies
// CHECK-DAG:  aside the name of scratch{{.*}}: varies
// CHECK-DAG:  aside whole seconds: clock
// CHECK-DAG:  aside year: clock
// CHECK-DAG:  aside step/ms[0]: clock
// CHECK:      the later run agrees
// CHECK-NEXT: whole seconds/norm: double 1.5 2.5 {{.*}}
// CHECK-NEXT: row[4]: double 1.5 2.5 {{.*}}
// CHECK-NEXT: bare[1]: double 1.5 2.5 {{.*}}
// CHECK-NEXT: report: double 1.5 2.5 {{.*}}
// CHECK-NEXT: stamped.bin@22: {{.*}}
// CHECK:      deviating 5, unknown
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static int delay;

// Time passes more quickly in the later run, which saves the test from waiting.
__attribute__((noinline)) static double now(void) {
  static int readings;
  struct timeval moment;
  gettimeofday(&moment, NULL);
  return (double)moment.tv_sec + (double)moment.tv_usec * 1e-6 + delay * readings++;
}

int main(int argc, char **argv) {
  delay = argc > 1 && *argv[1] == 'l' ? 7 : 0;
  double result = argc > 1 && *argv[1] == 'c' ? 2.5 : 1.5;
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

  // A short wait does not grow long.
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
