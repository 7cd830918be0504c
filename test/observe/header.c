// bmoa.h needs no library, in any dialect.
// RUN: %clang -std=c89 -Wall -Wextra -Werror -Wno-comment -I%build/include %S/Inputs/named.c -o %t && %t
// RUN: g++ -std=c++98 -pedantic -Wall -Wextra -Werror -static -I%build/include -x c++ %S/Inputs/named.c -o %t && %t
// RUN: %clang -O2 -I%build/include %S/Inputs/named.c %observe -o %t && %record %t.run %t
// RUN: %compare %t.run | FileCheck %s --match-full-lines
// CHECK:      total energy: double 0.1
// CHECK-NEXT: field[0]: float 1.5
// CHECK-NEXT: field[1]: float 2.5
// CHECK-NEXT: field[2]: float 3.5
// CHECK-NEXT: steps: integer -3
// CHECK-NEXT: wide: long double 0.5
// CHECK-NEXT: deviating 0, neutral

// The plugin reports what named functions return.
// RUN: %clang -O2 -fplugin=%plugin -fpass-plugin=%plugin -mllvm -bmoa-observe-return=half %s %observe -o %t
// RUN: %record %t.run %t && %compare %t.run | FileCheck %s --check-prefix=RETURN --match-full-lines
// RETURN:      half()[0]: float 0.5
// RETURN-NEXT: half()[1]: float 0.25
static float half(float x) {
  return x / 2;
}

int main(int argc, char **argv) {
  return half(half((float)argc)) > 1;
}
