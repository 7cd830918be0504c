#include <math.h>
#include <stdio.h>
__attribute__((noinline)) float inverse_length(float square) {
  return 1 / sqrtf(square);
}
__attribute__((noinline)) void scale(double *v, double length) {
  v[0] = v[1] / length;
  v[2] = v[3] / length;
}
int main(void) {
  volatile float square = 7;
  volatile double length = 49;
  double v[] = {0, 49, 0, 5};
  scale(v, length);
  printf("inverse %a scaled %a %a\n", inverse_length(square), v[0], v[2]);
}
