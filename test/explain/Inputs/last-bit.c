/* Contraction changes the last bit, for the better. */
#include <stdio.h>

static double energy(double watts, double seconds, double base) {
  return watts * seconds + base;
}

int main(void) {
  volatile double in[] = {163.9, 6841.7, 1210.3};
  printf("energy %g\n", energy(in[0], in[1], in[2]));
  return 0;
}
