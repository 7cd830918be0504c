// An output that varies is judged against its spread. Random steps stand in for a race.
// RUN: %scratch
// DEFINE: %{build} = -- %clang -O2 -ffast-math -I%S/Inputs %s -lm
// DEFINE: %{blames} = jq -e '[.culprits[].function] == ["compensated"] and .fix and (.leftover | not)' answer
// RUN: for case in value field text binary; do \
// RUN:   %status 1 %ask --run "./a.out $case far" %{build} > answer && %{blames} && \
// RUN:   jq -e --arg case $case '$case == "binary" or any(.set_aside[]; .reason == "spread")' answer && \
// RUN:   bmoa audit bmoa-out && \
// RUN:   %ask --run "./a.out $case" %{build} | jq -e '.unstable != []' || exit 1; done
//
// A NaN on one side is no spread, also if it comes only in some runs.
// RUN: %status 1 %ask --run './a.out nan' %{build} > answer && jq -e '.mismatches.nan == 1' answer
// RUN: %status 1 %ask --run './a.out rare; ./a.out rare' %{build}
//
// Nor does a candidate excuse itself by varying where the baseline is steady.
// RUN: %status 1 %ask --depth mechanism --run './a.out garbage' %{build}
// But it gets more runs to come to the baseline's value, as a race may.
// RUN: %ask --run './a.out late' %{build} | jq -e '.unstable != []'
#include "results.h"

#include <sys/random.h>

static unsigned draw(unsigned limit) {
  unsigned number = 0;
  return getrandom(&number, sizeof number, 0) < 0 ? 0 : number % limit;
}

static double shaken(double value, unsigned steps) {
  long bits;
  memcpy(&bits, &value, sizeof bits);
  bits += draw(steps);
  memcpy(&value, &bits, sizeof bits);
  return value;
}

int main(int argc, char **argv) {
  double sum = argc > 2 ? compensated(100000 * argc) : 1.5;
  int is_relaxed = argc == 2 && drops_compensation();
  int repeat = atoi(getenv("BMOA_REPEAT"));
  char text[32];
  CASE("value") printf("sum %.17g\n", shaken(sum, 1000));
  CASE("text") puts(gcvt(shaken(sum, 1000), 17, text));
  for (int i = 0; i < 5000; i++) {
    CASE("field") printf("%.17g\n", shaken(i == 4321 ? sum : i + 1.5, 3));
    CASE("binary") fwrite(&(double){shaken(i == 4321 ? sum : i + 1.5, 3)}, sizeof(double), 1, stdout);
  }
  volatile unsigned long nan_bits = ~0UL >> 1;
  double nan;
  memcpy(&nan, &(unsigned long){nan_bits}, sizeof nan);
  CASE("nan") printf("mean %g\n", is_relaxed ? nan : draw(1000000));
  CASE("rare") printf("mean %g\n", is_relaxed && repeat == 2 ? nan : 1);
  CASE("late") printf("mean %d\n", is_relaxed && repeat < 7 ? 100 + repeat : 1);
  CASE("garbage") printf("mean %g\n", is_relaxed ? 2.0 + draw(1000000) : 1);
}
