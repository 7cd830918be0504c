// std::print and std::format label their values, and keep the sign that libc++ writes apart.
// REQUIRES: llvm-22
// RUN: %clangxx -std=c++23 -stdlib=libc++ %s %observe -o %t
// RUN: %record %t.a %t && %compare %t.a | FileCheck %s --match-full-lines
// RUN: %record %t.b %t changed && %compare %t.a %t.b | FileCheck %s --check-prefix=CHANGED
#include <print>

int main(int argc, char **) {
  // CHECK:      heat: double 0.123456
  // CHECK-NEXT: heat/cold: float -0.3
  std::println("heat {:.2f} cold {:010.2e}", 0.123456, -0.3f * argc);
  // CHECK-NEXT: formatted: double -2.5
  std::puts(std::format("formatted {}", -2.5).c_str());
  std::println("steps {}", argc);
  // CHANGED:      heat/cold: float -0.3 -0.6
  // CHANGED-NEXT: stdout:3: steps 1 steps 2
  // CHANGED-NEXT: deviating 2
}
