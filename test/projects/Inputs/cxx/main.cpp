#include "shapes.h"

#include <cstdio>

static double scale(double value) { return value / 5; }

int main() {
  volatile double three = 3, five = 5, seven = 7;
  auto sixth = [](double value) { return value / 6; };
  std::printf("%g %g\n", shapes::third(five), shapes::left_third(seven));
  std::printf("%g\n", shapes::tenth<double>(three));
  std::printf("%g\n", shapes::tenth<float>(0));
  std::printf("%g %g\n", shapes::left(five), scale(five));
  std::printf("%g\n", sixth(five));
  std::printf("%g\n", shapes::share(five));
}
