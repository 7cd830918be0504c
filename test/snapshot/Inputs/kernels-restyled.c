/* kernels.c with other names, lines, order and integer code, and the same results. */

#pragma STDC FP_CONTRACT OFF
typedef float Lanes __attribute__((vector_size(16)));

int thrice(int n) { return 3 * n; }

void halve(float *restrict to, const float *from, int count) {
  for (long k = 0; k < count; k++)
    to[k] = 0.5f * from[k];
}

Lanes ratio(Lanes top, Lanes bottom) { return top / bottom; }

float dot(const float *left, const float *right, int count) {
  float total = 0;
  for (; count > 0; count--)
    total = *right++ * *left++ + total;
  return total;
}

Lanes calibrate(Lanes raw, Lanes slope, Lanes offset) { return offset + slope * raw; }

double cross(double p, double q, double r, double s) {
  double second = s * r;
  return __builtin_fma(q, p, -second);
}

float sum3(const float *values) {
  float last = values[2];
  float middle = values[1];
  float first = values[0];
  return last + (middle + first);
}
