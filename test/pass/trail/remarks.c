// One flag gives one remark for each rewrite, at its line, and changes no byte of the object.
//
// DEFINE: %{cc} = %clang %x86 -O2 -c %s -fno-caret-diagnostics
// DEFINE: %{check} = FileCheck %s --implicit-check-not=remark:
// RUN: %{cc} -ffast-math -o %t.plain.o
// RUN: %{cc} -ffast-math -o %t.o -fpass-plugin=%plugin -Rpass=bmoa 2>&1 | sort -t: -k2,2n -k3,3n | %{check}
// RUN: cmp %t.plain.o %t.o
// RUN: %{cc} -ffast-math -o %t.plain.o -gline-tables-only
// RUN: %{cc} -ffast-math -o %t.o -gline-tables-only -fpass-plugin=%plugin '-Rpass=bmoa.*' 2>&1 \
// RUN:   | sort -t: -k2,2n -k3,3n | %{check}
// RUN: cmp %t.plain.o %t.o
//
// There is none in a strict build, or if nobody asks.
// RUN: %{cc} -ffp-contract=off -o %t.o -fpass-plugin=%plugin -Rpass=bmoa 2>&1 | count 0
// RUN: %{cc} -ffast-math -o %t.o -fpass-plugin=%plugin -Rpass=bmoa-locations 2>&1 | count 0
//
// RUN: %{cc} -ffast-math -o %t.o -fpass-plugin=%plugin -foptimization-record-file=%t.yaml
// RUN: FileCheck %s --check-prefix=RECORD < %t.yaml
// RECORD:      Name: Rewrite
// RECORD:      - Mechanisms: reciprocal
// RECORD:      - SourceFunction: crates
// RECORD:      - Rewriter: InstCombine
// RECORD:      - Before: 'parts / 49'

// CHECK: remarks.c:[[@LINE+1]]:34: remark: finite-math in zero: EarlyCSE rewrites x - x  ->  0 [-Rpass=bmoa]
double zero(double x) { return x - x; }

double error(double sum, double term) {
  double next = sum + term;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: reassociation, finite-math in error: EarlyCSE rewrites (next - sum) - term  ->  0
  return (next - sum) - term;
}

// CHECK: :[[@LINE+1]]:{{.*}} remark: reciprocal in crates: InstCombine rewrites parts / 49  ->  parts * 0.0204082
static double crates(double parts) { return parts / 49; }
double copies(const double *v) { return crates(v[0]) < crates(v[1]) ? v[2] : v[3]; }

double exact(double x, double y) { return 1 * __builtin_fabs(x * 2) + -y; }

// CHECK: :[[@LINE+1]]:{{.*}} remark: finite-math in minus, inlined into same at {{.*}}remarks.c:[[@LINE+2]]: Inliner rewrites $1 - $1  ->  0
static double minus(double a, double b) { return a - b; }
double same(double x) { return minus(x, x); }

// The inliner does not copy the branch that would be folded.
static double maybe(double *out, int wanted, double a, double b) {
  if (wanted)
    *out = a - b;
  return a;
}
int unwanted(double *out, double x, double y, double z) { return maybe(out, 0, x, x) < maybe(out, 1, y, z); }

void masked(double *restrict out, const double *v) {
  static const double weights[] = {3, 5, 0};
  for (int i = 0; i < 3; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} remark: signed-zeros, finite-math in masked: LoopFullUnroll rewrites {{0 \* v\[i\]|v\[i\] \* 0}}  ->  0
    out[i] = weights[i] * v[i];
}

// Two rounds of one load are two values.
void steps(double *restrict out, const double *v, double last) {
  for (int i = 0; i < 3; i++) {
    out[i] = v[i] - last;
    last = v[i];
  }
}

float total(const float *v, int n) {
  float s = 0;
#pragma clang loop interleave_count(4)
  for (int i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} remark: reassociation, vectorization in total: LoopVectorize rewrites {{.*}}  ->  32 partial sums
    s += v[i];
  return s;
}
