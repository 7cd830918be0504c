#include <locale.h>
#include <stdio.h>

int main(int argc, char **argv) {
  setlocale(LC_ALL, "");
  double side = 1 + argc * 0x1p-30;
  double excess = side * side - 1;
  printf("excess %.17g, scaled %.17g, grouped %'.3f\n", excess, excess * 0x1p29, excess * 1e18);
}
