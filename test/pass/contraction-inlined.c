// The back end fuses after inlining, hoisting and vectorizing; the policy follows the operations.
//
// RUN: printf '[contraction]\nfun:named*\n' > %t
// DEFINE: %{cc} = %clang -ffp-contract=fast %load -mllvm -bmoa-policy=%t -S -o - %s
// RUN: %{cc} %x86 -O2 | FileCheck %s
// RUN: %{cc} %x86 -O2 -g | FileCheck %s
// RUN: %{cc} %x86 -Os -Rpass=bmoa-locations | FileCheck %s
// RUN: %{cc} %a64 -O2 | FileCheck %s
// RUN: %{cc} %a64 -O1 -Rpass=bmoa-locations | FileCheck %s

static double named(double a, double b, double c) { return a * b + c; }
static double named_product(double a, double b) { return a * b; }
static double named_difference(double a, double b) { return a - b; }
static float neighbour(float a, float b, float c) { return a * b + c; }
static float pragma_neighbour(float a, float b, float c) {
#pragma STDC FP_CONTRACT OFF
  return a * b + c;
}

// CHECK-LABEL: both:
// CHECK-DAG: {{vmulsd|fmul d}}
// CHECK-DAG: {{vfmadd...ss|fmadd s}}
void both(double *restrict d, float *f) {
  d[0] = named(d[0], d[1], d[2]);
  f[0] = neighbour(f[0], f[1], f[2]);
}

// CHECK-LABEL: only_product:
// CHECK: {{vmulsd|fmul d}}
double only_product(double a, double b, double c) { return c - named_product(a, b); }

// CHECK-LABEL: only_sum:
// CHECK: {{vmulsd|fn?mul d}}
double only_sum(double a, double b, double c) { return named_difference(-(a * b), c); }

// Hoisting takes the locations away. The pragma is ignored, and that must not change either.
// CHECK-LABEL: hoisted:
// CHECK-DAG: {{vmulsd|fmul d}}
// CHECK-DAG: {{vfmadd...ss|fmadd s}}
void hoisted(volatile double *d, volatile float *f, double a, double b, float x, float y, int n) {
  for (int i = 0; i < n; i++) {
    d[i] = named(a, b, b);
    f[i] = pragma_neighbour(x, y, y);
  }
}

// One vector operation stands for a named and an unnamed one.
// CHECK-LABEL: lanes:
// CHECK: {{vmul[sp]d|fmul [dv]}}
void lanes(double *restrict out, const double *a, const double *b, const double *c) {
  out[0] = a[0] * b[0] + c[0];
  out[1] = named(a[1], b[1], c[1]);
}
