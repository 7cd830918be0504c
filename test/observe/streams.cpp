// Both C++ libraries give the same outputs, optimized or not.
// RUN: %clangxx -O1 %s %observe -o %t && %record %t.run %t && %compare %t.run | FileCheck %s --match-full-lines
// RUN: g++ -O0 %s %observe -o %t && %record %t.run %t && %compare %t.run | FileCheck %s --match-full-lines
// RUN: %if llvm-22 %{ %clangxx -stdlib=libc++ %s %observe -o %t && %record %t.run %t %}
// RUN: %compare %t.run | FileCheck %s --match-full-lines
#include <charconv>
#include <fstream>
#include <iostream>
#include <sstream>

struct Refusing : std::streambuf {
  int overflow(int) override { throw 1; }
};

int main() {
  double x = 0.1;
  // CHECK:      energy: double 0.1
  // CHECK-NEXT: energy/mass: float -0.3
  std::cout << "energy = " << x << ' ' << std::string("mass ") << -0.3f << std::endl;
  // CHECK-NEXT: table[0]: integer 1
  // CHECK-NEXT: table#2[0]: long double 0.5
  // CHECK-NEXT: table[1]: integer 2
  // CHECK-NEXT: table#2[1]: long double 1
  std::cerr << "table\n";
  for (int i = 1; i <= 2; i++)
    std::cerr << i << " " << i * 0.5L << "\n";
  // CHECK-NEXT: text[0]: double 0.1
  // CHECK-NEXT: text[1]: double 0.1
  for (int i = 0; i < 2; i++)
    std::ostringstream() << "text " << x;
  // CHECK-NEXT: converted: double 0.1
  char text[32];
  char *end = std::to_chars(text, text + sizeof text, x).ptr;
  std::cout << "converted " << std::string(text, end) << "\n";
  // CHECK-NEXT: value: double 0.1
  // CHECK-NEXT: after an exception: double 0.1
  Refusing refusing;
  std::ostream failing(&refusing);
  failing.exceptions(std::ios::badbit);
  try {
    failing << x;
  } catch (int) {
    std::cout << "after an exception " << x << "\n";
  }
  // Labels do not depend on where a buffer ends.
  // CHECK-COUNT-900: a long label in a file[{{[0-9]+}}]: double 0.1
  // CHECK-NEXT: deviating 0, neutral
  std::ofstream file("file");
  for (int i = 0; i < 900; i++)
    file << "a long label in a file " << x << '\n';
}
