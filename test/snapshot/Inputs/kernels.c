#pragma STDC FP_CONTRACT OFF
typedef float Four __attribute__((vector_size(16)));

float sum3(const float *v) {
#ifdef REGROUPED
  return v[0] + (v[1] + v[2]);
#else
  return (v[0] + v[1]) + v[2];
#endif
}

double cross(double a, double b, double c, double d) {
#ifdef MOVED
  return __builtin_fma(-c, d, a * b);
#else
  return __builtin_fma(a, b, -(c * d));
#endif
}

Four calibrate(Four x, Four gain, Four bias) {
  Four scaled = x * gain;
  return scaled + bias;
}

float dot(const float *a, const float *b, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

Four ratio(Four a, Four b) { return a / b; }

void halve(float *restrict out, const float *in, int n) {
  for (int i = 0; i < n; i++)
    out[i] = in[i] * 0.5f;
}

int twice(int n) { return 2 * n; }
