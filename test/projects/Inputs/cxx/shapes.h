#pragma once

namespace shapes {

// Defined in both files; the linker keeps one.
[[gnu::noinline]] inline double third(double value) { return value / 3; }

template <typename Number> [[gnu::noinline]] Number tenth(Number value) { return value / 10; }

double left(double value);
double left_third(double value);
double share(double value);

} // namespace shapes
