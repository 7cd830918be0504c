#include <stdio.h>

struct window {
  double total;
  int count;
};

__attribute__((noinline)) void add(struct window *w, double value) {
  w->total += value;
  w->count++;
}

__attribute__((noinline)) double spread(const struct window *w, double target) {
  return w->total / w->count - target;
}

int main(void) {
  struct window w = {0, 0};
  for (int i = 1; i <= 7; i++)
    add(&w, 40 + i * i % 5);
  double off = spread(&w, 42.125);
  printf("offset %.17g\n", off);
}

// RUN: %scratch
// RUN: %deviates --baseline=-m64 -- gcc -O2 -m32 %s | %answer | FileCheck %s
// RUN: bmoa audit bmoa-out
// CHECK: excess-precision: improvement
// CHECK: in spread
