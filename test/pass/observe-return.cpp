// Each result of the named functions reaches the runtime, through inlining and `const`.
//
// RUN: %clangxx -O2 -I%root/runtime %load -mllvm '-bmoa-observe-return=model::*' \
// RUN:   -mllvm '-bmoa-observe-return=Row::operator[]' %s -o %t && %t | FileCheck %s --match-full-lines
// CHECK:      model::half 1.5
// CHECK-NEXT: model::half 1.5
// CHECK-NEXT: model::sign -1
// CHECK-NEXT: model::small 200
// CHECK-NEXT: Row::operator[] 0.25
// CHECK-NEXT: done 2

#include "abi/abi.h"

#include <stdio.h>

void bmoa_observe_return(const char *function, BmoaType type, const void *value) {
  printf("%s %g\n", function,
         type == BMOA_TYPE_DOUBLE   ? *(const double *)value
         : type == BMOA_TYPE_FLOAT  ? *(const float *)value
         : type == BMOA_TYPE_SIGNED ? (double)*(const int64_t *)value
                                    : (double)*(const uint64_t *)value);
}

namespace model {
__attribute__((const)) double half(double x) { return x / 2; }
static int sign(double x) { return x < 0 ? -1 : 1; }
unsigned char small() { return 200; }
void nothing() {}
} // namespace model

struct Row {
  float operator[](int i) { return 1.0f / i; }
};

double unnamed() { return 2; }

int main() {
  (void)model::half(3), (void)model::half(3);
  model::sign(-4), model::small(), model::nothing(), Row()[4];
  printf("done %g\n", unnamed());
}
