// RUN: %clang --target=x86_64-linux-gnu -march=x86-64-v3 -O2 -g -fno-discard-value-names -ffast-math \
// RUN:   -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %opt -vector-library=LIBMVEC%if llvm-19 || llvm-20 %{-X86%} \
// RUN:   -passes='default<O2>,print<bmoa-trail>' -disable-output %t.ll 2>&1 | FileCheck %s

// A strict build is inlined, unrolled and vectorized too, and has no rewrite to show.
// RUN: %clang --target=x86_64-linux-gnu -march=x86-64-v3 -O3 -g -ffp-contract=off \
// RUN:   %load -mllvm -bmoa-trail=%t.json -c %s -o %t.o
// RUN: not grep before %t.json

// Watching changes no code.
// RUN: %clang --target=x86_64-linux-gnu -march=x86-64-v3 -O2 -ffast-math -c %s -o %t.plain.o
// RUN: %clang --target=x86_64-linux-gnu -march=x86-64-v3 -O2 -ffast-math \
// RUN:   %load -mllvm -bmoa-trail=%t.json -c %s -o %t.o 2>&1 | count 0
// RUN: cmp %t.o %t.plain.o

float total(const float *v, int n) {
  float s = 0, carry = 0;
  // CHECK-DAG: total:[[@LINE+1]]: LoopVectorize: remark: vectorized loop (vectorization width: 8,
  for (int i = 0; i < n; i++) {
    float y = v[i] - carry;
    // CHECK-DAG: total:[[@LINE+1]]: LoopVectorize: {{.*}}s{{.*}}  ->  32 partial sums  [reassociation, vectorization]
    float t = s + y;
    // CHECK-DAG: total:[[@LINE+1]]: {{EarlyCSE|InstCombine}}: (t - s) - y  ->  0  [reassociation
    carry = (t - s) - y;
    s = t;
  }
  return s;
}

double factored(double a, double b, double c) {
  // CHECK-DAG: factored:[[@LINE+1]]: {{InstCombine|Reassociate}}: a * b + a * c  ->  {{.*}}({{[bc]}} + {{[bc]}}){{.*}}  [reassociation]
  return a * b + a * c;
}

float block(const float *v) {
  // CHECK-DAG: block:[[@LINE+1]]: SLPVectorizer: {{.*}}v[7]{{.*}}  ->  8 partial sums
  return v[0] + v[1] + v[2] + v[3] + v[4] + v[5] + v[6] + v[7];
}

double sin(double);
void wave(double *restrict out, const double *t, int n) {
  for (int i = 0; i < n; i++)
    // CHECK-DAG: wave:[[@LINE+1]]: LoopVectorize: sin(t[i])  ->  _ZGVdN4v_sin(t[i])  [vectorization, vector-library]
    out[i] = sin(t[i]);
}

double fused(double a, double b, double c) {
  // CHECK-DAG: fused:[[@LINE+1]]: instruction selection: c - {{[ab] \* [ab]}}  ->  fma(-{{[ab], [ab]}}, c)  [contraction] (predicted)
  return c - a * b;
}
