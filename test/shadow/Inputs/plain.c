#include "calls.h"

void plain_scale(int count, const double *factor, double *values) {
  for (int i = 0; i < count; i++)
    values[i] *= *factor;
}

double plain_apply(double (*function)(double), double x) { return function(x); }
double plain_twice(double x) { return 2 * x; }
