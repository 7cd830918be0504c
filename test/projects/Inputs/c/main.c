#include "parts.h"

int printf(const char *format, ...);

int main(void) {
  printf("built at %s\n", __TIME__);
  printf("third %g\n", third(5));
  printf("fifth %g\n", fifth(10));
  printf("seventh %g\n", seventh(5));
  printf("tenth %g\n", tenth(3));
  return 0;
}
