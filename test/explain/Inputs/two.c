/* Contraction improves `gap` and degrades `cross`. */
#include <stdio.h>

double gap(double b, double c) {
  return b * b - c;
}

double cross(double a, double b, double c, double d) {
  return a * b - c * d;
}

int main(void) {
  volatile double in[] = {6.6000001, 43.56000132, 0.7, 3.8, 1.9, 1.4};
  printf("gap %g\n", gap(in[0], in[1]));
  printf("cross %g\n", cross(in[2], in[3], in[4], in[5]));
  return 0;
}
