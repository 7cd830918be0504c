#include "shapes.h"

#include <functional>
#include <numeric>

// Its namesake in main.cpp is rewritten too, but to the same result.
static double scale(double value) { return value / 7; }

double shapes::left(double value) { return scale(value); }

double shapes::left_third(double value) { return third(value); }

double shapes::share(double value) {
  const double parts[] = {2, 3};
  return std::accumulate(parts, parts + 2, value, std::divides<double>());
}
