// Vectorization follows operations into their caller, and leaves the rest of that caller alone.
// Named code computes in double, its neighbours in float.
//
// RUN: printf '[vectorization]\nfun:named*\n' > %t.off
// RUN: printf '[vectorization]\nfun:neighbour*=on\n' > %t.on
// DEFINE: %{cc} = %clang -ffast-math %load -S -emit-llvm -o - %s
// DEFINE: %{check} = FileCheck %s --implicit-check-not='{{(fadd|fmul).* x double>}}' \
// DEFINE:   --implicit-check-not='call{{.*}}annotation'
// RUN: %{cc} %x86 -O2 -mllvm -bmoa-policy=%t.off | %{check}
// RUN: %{cc} %a64 -O3 -mllvm -bmoa-policy=%t.off -g | %{check}
// RUN: %{cc} %x86 -O2 -mllvm -bmoa-policy=%t.on -fno-vectorize -fno-slp-vectorize | %{check}
// RUN: %{cc} %a64 -O1 -mllvm -bmoa-policy=%t.on | %{check}

// Switching it on does not permit reassociation.
// RUN: %{cc} %x86 -O2 -mllvm -bmoa-policy=%t.on -fno-vectorize -fno-associative-math \
// RUN:   | FileCheck %s --check-prefix=ORDERED
// ORDERED-LABEL: @loops(
// ORDERED-NOT: x float>
// ORDERED: ret double

// The line of the loop itself names it too.
// RUN: printf '[vectorization]\nline:%s:30\n' > %t.line
// RUN: %clang %x86 -O2 -ffast-math %with_policy %t.line -S -emit-llvm -o - %s \
// RUN:   | FileCheck %s --check-prefix=LINE
// LINE-LABEL: @loops(
// LINE-NOT: x double>
// LINE: ret double
static double named_sum(const double *v, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += v[i];
  return sum;
}

static float neighbour_sum(const float *v, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += v[i];
  return sum;
}

// CHECK-LABEL: @loops(
// CHECK: fadd fast <{{[48]}} x float>
double loops(const double *d, const float *f, int n) { return named_sum(d, n) + neighbour_sum(f, n); }

static double named_scale(double x) { return x * 3; }
static float neighbour_scale(float x) { return x * 3; }

// CHECK-LABEL: @straight(
// CHECK: fmul fast <4 x float>
void straight(double *restrict d, float *restrict f) {
  d[0] = named_scale(d[0]), d[1] = named_scale(d[1]);
  d[2] = named_scale(d[2]), d[3] = named_scale(d[3]);
  f[0] = neighbour_scale(f[0]), f[1] = neighbour_scale(f[1]);
  f[2] = neighbour_scale(f[2]), f[3] = neighbour_scale(f[3]);
}

// CHECK-LABEL: @named_reduction(
double named_reduction(const double *v) {
  return v[0] + v[1] + v[2] + v[3] + v[4] + v[5] + v[6] + v[7];
}

// What the source demands stays, as it does under -fno-vectorize.
// CHECK-LABEL: @named_forced(
// CHECK: fadd fast <4 x float>
float named_forced(const float *v, int n) {
  float sum = 0;
#pragma clang loop vectorize_width(4)
  for (int i = 0; i < n; i++)
    sum += v[i];
  return sum;
}
