// What a build prints about itself does not count. A result that a macro changes does.
// RUN: %scratch
// DEFINE: %{build} = -- %clang -O2 -ffast-math '-DFLAGS="-O2 -ffast-math"' -I%S/Inputs %s -lm
// RUN: %ask --run './a.out alone' %{build} > answer
// RUN: jq -e 'any(.set_aside[]; . == {id: "stdout:2", reason: "build", first: "fast-math: off", second: "fast-math: on", count: 1})' answer
// RUN: bmoa audit bmoa-out
// RUN: bmoa explain --run './a.out alone' %{build} | grep 'set aside, as they describe the build'
// RUN: %ask --run './a.out alone' --baseline "gcc -fno-fast-math -UFLAGS '-DFLAGS=\"-O0\"'" %{build}
// RUN: %ask --run './a.out alone' %{build} -pg -fprofile-instr-generate
//
// RUN: %status 1 %ask --run './a.out sum' %{build} > answer
// RUN: jq -e '[.outputs[].kind] == ["value"] and [.culprits[].function] == ["compensated"] and .fix' answer
// RUN: jq -e '.mechanisms | index("source-macro") | not' answer
//
// RUN: for case in value word count check; do \
// RUN:   %status 1 %ask --depth mechanism --run "./a.out $case" %{build} > answer && \
// RUN:   jq -e '.deviating == 1 and .mechanisms == ["source-macro"]' answer || exit 1; done
#include "results.h"

#ifdef __FAST_MATH__
#define MODE "on"
#define FAST 1
static const int is_fast = 1, terms = 2;
#else
#define MODE "off"
#define FAST 0
static const int is_fast = 0, terms = 9;
#endif

static void describe_build(void) {
  puts("compiler " __VERSION__ ", " __DATE__ " " __TIME__);
  printf("fast-math: %s\n", MODE);
  printf("finite %d, %s\n", __FINITE_MATH_ONLY__, FAST ? "relaxed" : "exact");
  printf(is_fast ? "quick x%d\n" : "sound x%d\n", 2);
  if (is_fast)
    puts("results may differ");
#ifdef __clang__
  printf("clang %d.%d\n", __clang_major__, __clang_minor__);
#else
  printf("GNU C, version %d.%d\n", __GNUC__, __GNUC_MINOR__);
#endif
  printf("with " FLAGS " a half is %g\n", 0.5);
}

static double halves(void) {
  volatile double sum = 0, term = 1;
  for (int i = 0; i < terms; i++) {
    term = term / 2;
    sum = sum + term;
  }
  return sum;
}

int main(int argc, char **argv) {
  describe_build();
  CASE("sum") printf("sum %d%s%g\n", 1, "(" MODE ")", compensated(100000 * argc));
  CASE("value") printf("value %g\n", halves());
  CASE("word") printf("%s: %s\n", MODE, halves() > 0.9 ? "converged" : "diverged");
  CASE("count") printf("converged %d\n", halves() < 0.9);
#ifndef __FAST_MATH__
  if (strcmp(argv[1], "check") == 0 && halves() < 1) {
    puts("not converged");
  }
#endif
}
