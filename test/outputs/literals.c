// A result counts, although all its words are literals that differ between the sides.
// RUN: %scratch
// DEFINE: %{build} = -- %clang -O2 -ffast-math -I%S/Inputs %s -lm
// RUN: for case in branch table macro alone limit folded; do \
// RUN:   %status 1 %ask --depth mechanism --run "./a.out $case" %{build} > answer && \
// RUN:   jq -e '.deviating > 0' answer || exit 1; done
#include "results.h"

#ifdef __FAST_MATH__
#define OK "converged"
#define BAD "diverged"
#define WARN() puts("stalled")
#define TERMS 2.0
#define LIMIT 50
#else
#define OK "PASS"
#define BAD "FAIL"
#define WARN()
#define TERMS 9.0
#define LIMIT 90
#endif

static void report(int failed) {
  if (failed)
    puts(BAD);
  else
    puts(OK);
}

static void warn(void) {
  WARN();
}

static const char *const words[] = {OK, BAD};

int main(int argc, char **argv) {
  int steps = LIMIT;
  if (!drops_compensation())
    steps = 7;
  CASE("branch") report(drops_compensation());
  CASE("table") puts(words[drops_compensation()]);
  CASE("macro") report(TERMS * argc < 10);
  CASE("alone") if (drops_compensation()) warn();
  CASE("limit") printf("steps %d\n", steps);
  volatile double half = 0.5;
  double unknown = half;
  CASE("folded") puts((unknown + 1e30) - 1e30 == 0 ? "absorbed" : "kept");
}
