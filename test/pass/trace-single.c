// In a traced build the first thread runs an `omp single`, however late it comes, and no other
// thread gets ahead of it.
//
// REQUIRES: llvm-22
// DEFINE: %{traced} = %clang -O2 -g -fverify-intermediate-code %load -mllvm -bmoa-trace=%t.json
// RUN: %{traced} -fopenmp %s -o %t %build/lib/bmoa/x86_64/libbmoa-trace.a -lm
// RUN: %t | FileCheck %s
// CHECK: run by 0, seen by 2
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  volatile int runner = -1;
  int seen = 0;
#pragma omp parallel num_threads(2) reduction(+ : seen)
  {
    if (omp_get_thread_num() == 0)
      usleep(50000);
#pragma omp single nowait
    runner = omp_get_thread_num();
    seen += runner >= 0;
  }
  printf("run by %d, seen by %d\n", runner, seen);
}
