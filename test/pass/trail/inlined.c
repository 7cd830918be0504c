// A rewrite that only inlining makes possible belongs to the function and line that wrote it.
// RUN: %clang -O2 -g -ffast-math %load -mllvm -bmoa-trail=%t.json \
// RUN:   -mllvm -bmoa-trail-function=share -c %s -o %t.o
// RUN: FileCheck %s --implicit-check-not=unasked < %t.json

static double share(double whole, double parts) {
  // CHECK: [{"after":"whole * 0.142857","before":"whole / {{parts|7}}","file":"{{.*}}inlined.c",
  // CHECK-SAME: "line":[[@LINE+1]],"mechanisms":["reciprocal"],"pass":"InstCombine","symbol":"share"}]
  return whole / parts;
}

double per_day(double weekly) { return share(weekly, 7); }
double per_hour(double *daily) { return share(*daily, daily[1]); }
double unasked(double x) { return x / 3; }
