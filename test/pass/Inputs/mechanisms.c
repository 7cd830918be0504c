/* One printed line for each mechanism, on inputs that the compiler cannot see. */
#include <math.h>
#include <stdio.h>

static volatile double tenth = 0.1, big = 1e17, zero = 0, missing = NAN, rate = 1.001, count = 49;
static volatile int size = 1000;

static double contraction(double a, double b) { return a * b - 1; }
static double reassociation(double x, double y) { return (x + y) - y; }
static double reciprocal(double x) { return x / 49; }
static double signed_zeros(double x) { return 0.0 - x; }
static double finite_math(double x) { return isnan(x); }
static double approx_func(double x, int n) { return pow(x, n); }
static double nan_sign(double a, double c) { return a * a - c; }

static double vectorization(int n) {
  static double terms[1000];
  double sum = 0;
  for (int i = 0; i < n; i++)
    terms[i] = 1 / (tenth + i);
  for (int i = 0; i < n; i++)
    sum += terms[i];
  return sum;
}

int main(void) {
  printf("contraction %a\n", contraction(tenth, 10));
  printf("reassociation %a\n", reassociation(tenth, big));
  printf("vectorization %a\n", vectorization(size));
  printf("reciprocal %a\n", reciprocal(count));
  printf("signed_zeros %a\n", signed_zeros(zero));
  printf("finite_math %a\n", finite_math(missing));
  printf("approx_func %a\n", approx_func(rate, size));
  printf("nan_sign %a\n", nan_sign(tenth, missing));
}
