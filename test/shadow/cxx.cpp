// Exceptions, containers, std::complex and streams.
// RUN: %shadowed %clangxx %s
#include "expect.h"
#include <algorithm>
#include <complex>
#include <sstream>
#include <vector>

struct Shape {
  virtual double area(double scale) const = 0;
};

struct Square : Shape {
  double side = ratio(1, 3);
  NOINLINE double area(double scale) const override {
    if (scale < 0)
      throw scale * side;
    return scale * side * side;
  }
};

NOINLINE static double total(const Shape &shape, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++)
    try {
      sum += shape.area(ratio(i % 2 ? 2 : -1, 7));
    } catch (double thrown) {
      sum += thrown;
    }
  return sum;
}

int main() {
  EXPECT(total(Square(), 4), "-2/63");

  std::vector<std::pair<float, int>> pairs;
  for (int i = 1; i < 40; i++)
    pairs.emplace_back(ratiof(1, i), i);
  std::sort(pairs.begin(), pairs.end());
  EXPECT(pairs[0].first, "1/39");
  EXPECT_TRUE(pairs[2].second == 37);

  std::complex<double> z(ratio(1, 3), ratio(4, 9));
  EXPECT(std::abs(z), "5/9");
  EXPECT((z / std::conj(z)).imag(), "24/25");
  std::vector<std::complex<float>> roots(3, {ratiof(1, 3), ratiof(4, 9)});
  roots.insert(roots.begin(), roots[1] * roots[2]);
  EXPECT(roots[0].real(), "-7/81");

  double x = ratio(1, 3);
  std::istringstream("0.33333333333333331") >> x;
  EXPECT(x, ROUNDED_THIRD);
}
