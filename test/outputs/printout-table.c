// In a table whose values have nothing in common, each is still found as its own printout. Commas
// and signs between them must not make other numbers of them, or other lines.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{build} = -- %clang -O2 -ffast-math %s
// RUN: %status 1 bmoa explain --bisect --run './a.out %%d,%%.17g,%%.17g,%%.17g' %{build}
// RUN: bmoa explain --bisect --ignore 'value*' --run './a.out %%d,%%.17g,%%.17g,%%.17g' %{build}
// RUN: bmoa explain --bisect --ignore 'value*' --run './a.out %%d,%%g,%%g,%%g' %{build}
// RUN: bmoa explain --bisect --ignore 'value*' --run './a.out %%d,%%.3f,%%.3f,%%.3f' %{build}
#include <stdio.h>

int main(int argc, char **argv) {
  double x = argc, y = 1, z = 1;
  for (int i = 0; i < 15000; i++) {
    double dx = 10 * (y - x), dy = x * (28 - z) - y, dz = x * y - 8.0 / 3 * z;
    x += 0.01 * dx, y += 0.01 * dy, z += 0.01 * dz;
    printf(argv[1], i, x, y, z);
    putchar('\n');
  }
}
