// Arguments and results, to a shared library and through code that is not instrumented.
// RUN: env LIBRARY=%S/Inputs/library.c PLAIN=%S/Inputs/plain.c %shadowed %clang %s
// RUN: env LEVELS=-O2 PLAIN=%S/Inputs/plain.c %shadowed %clang %s %S/Inputs/library.c -static
#include "calls.h"
#include "expect.h"
#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void structs(void) {
  float third = ratiof(1, 3), seventh = ratiof(1, 7);
  EXPECT(swap2((Floats2){third, seventh}).x, "1/7");
  EXPECT(rotate3(rotate3((Floats3){0, third, seventh})).x, "1/7");
  shared_value = ratio(1, 3);
  EXPECT(swap_doubles((Doubles2){ratio(1, 3), 0}).y, "2/3");
  Mixed mixed = mix(pass_on((Counted){third, 4}), (Either){ratio(1, 7)});
  EXPECT_TRUE(mixed.count == 5);
  EXPECT(mixed.x, "2/3");
  EXPECT(mixed.y, "1/7");
  EXPECT(reverse((Large){{0, ratio(2, 7)}}).x[3], "2/7");
}

static void long_lists(void) {
  double t = ratio(1, 3);
  EXPECT(many(t, t, t, t, t, t, t, t, 1, ratio(1, 7)), "80/21");
  EXPECT(sum_of("didddddddiiiiidLd", t, 1, t, t, t, t, t, t, t, 0, 0, 0, 0, 0, t, (long double)t, lost()),
         "1300000000000000000003/300000000000000000000");
  Doubles2 pair = {0, ratio(1, 7)};
  EXPECT(sum_of("pdddddpld", pair, t, t, t, t, t, pair, (Large){{[4] = t}}, t), "55/21");
  EXPECT((float)sum_of("cd", (Counted){ratiof(1, 7), 1}, t), "10/21");
}

NOINLINE static double harmonic(int n) { return n ? harmonic(n - 1) + ratio(1, n) : 0; }
NOINLINE static double deep(int n, double x) { return n ? x - deep(n - 1, x) : x; }
static double square(double x) { return x * x; }

static jmp_buf back;
NOINLINE static double leave(double x) {
  shared_value = x;
  longjmp(back, 1);
}

int main(void) {
  structs();
  long_lists();
  EXPECT(harmonic(7), "363/140");
  EXPECT(deep(20000, ratio(1, 3)), "1/3");

  double (*volatile functions[])(double) = {square, sqrt};
  EXPECT(functions[0](ratio(1, 3)), "1/9");
  EXPECT(functions[1](ratio(1, 9)), "1/3");

  double values[] = {ratio(1, 6)}, two = 2;
  plain_scale(1, &two, values);
  EXPECT(values[0], ROUNDED_THIRD);

  if (!setjmp(back))
    leave(ratio(1, 7));
  if (fork() == 0) {
    shared_value *= 2;
    EXPECT(shared_value, "2/7");
    exit(0);
  }
  int status;
  wait(&status);
  EXPECT_TRUE(status == 0);
  EXPECT(shared_value, "1/7");
}

// UNSUPPORTED: asan-runtime
