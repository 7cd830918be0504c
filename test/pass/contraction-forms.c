// With contraction off, no way of writing a product and a sum is fused, in any type.
//
// RUN: printf '[contraction]\nsrc:*\n' > %t
// DEFINE: %{cc} = %clang -ffast-math -mrecip=none %with_policy %t -S -o - %s
// DEFINE: %{check} = FileCheck %s --implicit-check-not='{{fn?m(add|sub|la|ls)}}'
// RUN: %{cc} %x86 -O2 | %{check}
// RUN: %{cc} %x86 -O2 -march=sapphirerapids | %{check}
// RUN: %{cc} %x86 -O0 | %{check}
// RUN: %{cc} %a64 -O2 | %{check}
// RUN: %{cc} %a64 -O3 -march=armv9-a+fp16 | %{check}
// RUN: %{cc} %a64 -O0 | %{check}

// RUN: printf '[contraction]\nfun:negated=on\n' > %t.on
// RUN: %clang %x86 -O0 -ffp-contract=off %with_policy %t.on -S -o - %s | %{check} --check-prefix=ON
// ON-LABEL: negated:
// ON: vfmadd
// ON-LABEL: widened:

typedef double Pair __attribute__((vector_size(16)));

double negated(double a, double b, double c) { return -c - a * b; }
double widened(float a, float b, double c) { return a * b + c; }
double offset(double x, double y) { return (x + 1) * y; }
double power(double x, double c) { return __builtin_pow(x, 7) + c; }
double quotients(double a, double b, double c, double d) { return (a / d + c) * (b / d + a) * (c / d); }
double lane(Pair a, Pair b, double c) { return (a * b)[0] + c; }
double chosen(double a, double b, double c, int which) { return (which ? a * b : a) + c; }
double nested(double a, double b, double c, double d) { return a * b + c * d + a; }
_Float16 half(_Float16 a, _Float16 b, _Float16 c) { return a * b + c; }
long double wide(long double a, long double b, long double c) { return a * b + c; }
_Complex double complex_product(_Complex double a, _Complex double b) { return a * b; }

// CHECK-LABEL: dot:
float dot(const float *a, const float *b, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}
