// A rewrite is in the source's words, or has no text.
// DEFINE: %{trail} = %clangxx --target=x86_64-linux-gnu -march=x86-64-v3 -O2 %load \
// DEFINE:   -fno-discard-value-names -Rpass=bmoa-locations -mllvm -bmoa-trail-debug-info \
// DEFINE:   -mllvm -bmoa-trail=%t.json -c %s -o %t.o
// DEFINE: %{list} = jq -r '.[] | select(.remark | not) | "\(.line): \(.before) => \(.after);"' %t.json
// RUN: %{trail} && %{list} | FileCheck %s --check-prefix=FRONT
// RUN: %{trail} -ffast-math && %{list} > %t.fast && FileCheck %s --check-prefix=FAST < %t.fast
// RUN: not grep -E 'rem|conv|field|hidden|[(, ]_[), ]|[?]' %t.fast

void product(double (*B)[64], double (*A)[64], int r, int s) {
  for (int t = 0; t < 64; t++)
    // FRONT: [[@LINE+1]]: A[r][t] * A[s][t] + B[r][s] => fma(A[r][t], A[s][t], B[r][s]);
    B[r][s] += A[r][t] * A[s][t];
}

static void step(double a[64][64], double b[64][64], int i) {
  for (int j = 1; j < 63; j++)
    // FRONT: [[@LINE+2]]: 0.2 * (a[i - 1][j] - a[i][j + 1]) + a[i][j] =>
    // FAST-DAG: [[@LINE+1]]: {{.*}}a[i - 1][j] - a[i][j + 1]{{.*}} => fma(
    b[i][j] = a[i][j] + 0.2 * (a[i - 1][j] - a[i][j + 1]);
}
double hidden[64][64], hidden_too[64][64];
void inlines(int i) { step(hidden, hidden_too, i); }

// FAST-DAG: [[@LINE+1]]: ... / 7 => ... * 0.142857;
double computed(int i) { return i % 101 / 7.0; }

struct Body {
  double mass, v[3], *p;
  double &at(int);
  double force(Body *o, double *q) {
    // FRONT: [[@LINE+1]]: o[1].v[2] * mass + *q =>
    *q += o[1].v[2] * mass;
    // FRONT: [[@LINE+1]]: o->at(2) * *o->p + (*o).mass =>
    return o->at(2) * *o->p + (*o).mass;
  }
};
double member(Body *b, double *q) { return b->force(b, q); }

#define AT(i) grid[2 * (i)]
#define SQUARE_PLUS(x, y) ((x) * (x) + (y))
// FRONT: [[@LINE+1]]: AT(i) * x + AT(i + 1) =>
double element(double *grid, int i, double x) { return AT(i) * x + AT(i + 1); }
// FRONT: [[@LINE+1]]: null => null;
double formula(double *a) { return SQUARE_PLUS(a[0], a[1]); }

// FRONT: [[@LINE+1]]: (2 - a * t) * t + 1 => fma(2 - a * t, t, 1);
double nested(double a, double t) { return (2 - a * t) * t + 1; }

// Unrolled, the second copy takes its a[i] from the first one's a[i + 1].
void unrolled(double *__restrict out, const double *a, double x) {
#pragma clang loop unroll(full)
  for (int i = 0; i < 2; i++)
    // FAST-DAG: [[@LINE+1]]: {{a\[i\] \* x|x \* a\[i\]}} + a[i + 1] =>
    out[9 * i] = a[i] * x + a[i + 1];
}

// Inlined, `v * 1.3` becomes a product of what the caller scaled, which has no name here.
static double scaled(double v, double *kept) {
  *kept = v;
  // FAST-DAG: [[@LINE+1]]: null => null;
  return v * 1.3;
}
double scales(double *x) { return scaled(x[0] * 0.3, x + 1); }
