// Threads, children, commands and ranks line up in whatever order they ran.
// RUN: %clang -O1 %s %observe -o %t
// DEFINE: %{check} = FileCheck %s --match-full-lines --check-prefix
// RUN: %record %t.a %t threads 0 0 && %record %t.b %t threads 1 0 && %record %t.c %t threads 1 1
// RUN: not cmp -s %t.a/stdout %t.b/stdout && %compare --repeat %t.b --same %t.a %t.b
// RUN: %compare --repeat %t.b %t.a %t.c stable:%t.b | %{check} THREADS
// THREADS:      aside the order of stdout: varies
// THREADS-NEXT: item/weight[2]: double 8 108 {{.*}} degradation 8.0{{0+}}
// THREADS-NEXT: size[2]: double 8 8.25 {{.*}} degradation 8.0{{0+}}
// THREADS:      deviating 2, degradation

// RUN: %record %t.a %t forks 0 0 && %record %t.b %t forks 1 0 && %record %t.c %t forks 1 1
// RUN: not %compare --same %t.a %t.b && %compare --repeat %t.b %t.a %t.c | %{check} FORKS
// FORKS:      child 3: item/weight: double 8 108 {{.*}}
// FORKS-NEXT: child 3: size: double 8 8.25 {{.*}}
// FORKS-NEXT: deviating 2, unknown

// RUN: %record %t.a sh -c '%t first; %t second $(mktemp -u); %t second $(mktemp -u)'
// RUN: %record %t.b sh -c '%t second $(mktemp -u); X=1 %t second $(mktemp -u); %t first'
// RUN: %compare %t.a %t.b | %{check} SCRIPT
// SCRIPT:      concurrency.c.tmp second {{.*}}: x: integer 0 1 {{.*}}
// SCRIPT-NEXT: deviating 1, unknown

// RUN: %record %t.a sh -c 'PMI_RANK=0 %t rank; PMI_RANK=1 %t rank'
// RUN: %record %t.b sh -c 'OMPI_COMM_WORLD_RANK=1 SLURM_PROCID=0 X=1 %t rank; PMIX_RANK=0 %t rank'
// RUN: %compare %t.a %t.b | %{check} RANKS
// RANKS:      rank 1: x: integer 0 1 {{.*}}
// RANKS-NEXT: deviating 1, unknown
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 4 };
static int changed;

static void *work(void *number) {
  int i = (int)(long)number;
  printf("item %d weight %g\n", i, 10.0 - i + (i == 2 && changed) * 100);
  printf("size %g\n", 10.0 - i + (i == 2 && changed) * 0.25);
  return NULL;
}

// Each worker starts when it is told to, and is waited for.
static void run_workers(char kind, int reversed) {
  pthread_t threads[WORKERS];
  int gates[WORKERS][2];
  for (long i = 0; i < WORKERS && kind == 'f'; i++) {
    if (pipe(gates[i]) == 0 && fork() == 0 && read(gates[i][0], &(char){0}, 1) == 1) {
      work((void *)i);
      exit(0);
    }
  }
  for (long turn = 0; turn < WORKERS; turn++) {
    long i = reversed ? WORKERS - 1 - turn : turn;
    if (kind == 'f' && write(gates[i][1], "", 1) == 1)
      wait(NULL);
    else if (pthread_create(&threads[i], NULL, work, (void *)i) == 0)
      pthread_join(threads[i], NULL);
  }
}

int main(int argc, char **argv) {
  if (argc < 4)
    return printf("x %d\n", getenv("X") != NULL) < 0;
  changed = atoi(argv[3]);
  run_workers(*argv[1], atoi(argv[2]));
}
