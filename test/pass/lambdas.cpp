// A lambda is named after the function that holds it, also as a template's argument.
// RUN: %clangxx %x86 -O1 %load -mllvm -bmoa-facts=%t.json -c %s -o %t.o
// RUN: jq -r '.functions[].name' %t.json | FileCheck %s --match-full-lines --implicit-check-not='$_'

// CHECK-DAG: apply<lambda in fluid::solve>
template <typename F> double apply(F f, double x) { return f(x) / 3; }
namespace fluid {
double solve(double y) {
  // CHECK-DAG: lambda in fluid::solve
  // CHECK-DAG: lambda in lambda in fluid::solve
  auto outer = [](auto x) { return [](double z) { return z / 5; }(x) / 7; };
  return apply(outer, y);
}
struct Cell {
  // CHECK-DAG: fluid::Cell::operator()
  // CHECK-DAG: lambda in fluid::Cell::operator()
  double operator()(double y) const { return [y] { return y / 9; }() / y; }
};
} // namespace fluid
// CHECK-DAG: lambda
auto global = [](double x) { return x / 11; };
double use(double x) { return fluid::Cell()(x) + global(x); }
