#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static double clean(double x) { return isnan(x) ? 0 : x; }
int main(void) {
  volatile double tiny = 1e-300, scale = 1e-12;
  printf("reading %g\n", clean(atof("nan")));
  printf("tiny %g\n", tiny * scale);
  printf("seventh %g\n", atof("5") / 7);
  printf("pid %d\n", getpid());
}

// A NaN, a library's function, flush-to-zero, a tolerated output and one that varies.
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s odd.c
// RUN: %status 1 bmoa explain --ulp-tolerance 2 -- %clang -O2 -ffast-math odd.c -lm
// RUN: %python %S/Inputs/pages.py oddities bmoa-out
// RUN: bmoa report bmoa-out --sarif log.sarif && %results log.sarif | FileCheck %s
// CHECK-DAG: explain/finite-math error odd.c:5 {{.*}} in 'clean' {{.*}} has a nan mismatch.
// CHECK-DAG: explain/finite-math error odd.c:8 {{.*}} in 'atof'
// CHECK: explain/flush-to-zero error odd.c:9
// RUN: jq .runs[0].invocations log.sarif | grep 'vary from run to run: pid'
