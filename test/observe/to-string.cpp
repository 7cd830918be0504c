// libc++ formats std::to_string inside the library.
// RUN: %clangxx -stdlib=libc++ -O1 -c %s -o %t.o && %link %clangxx -stdlib=libc++ %t.o -o %t
// RUN: %record %t.run %t && %compare %t.run | FileCheck %s --match-full-lines
// CHECK:      third: double 0.3333333333333333
// CHECK-NEXT: single: float 0.1
// CHECK-NEXT: long: long double -1e+30
#include <iostream>
#include <string>

int main() {
  std::cout << "third = " + std::to_string(1.0 / 3) + "\n";
  std::cout << "single " << std::to_string(0.1f) << "\n";
  std::cout << "long " + std::to_string(-1e30L) + "\n";
}
