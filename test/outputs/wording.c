// A result counts whatever it reads like, and wherever it is put.
// RUN: %scratch
// DEFINE: %{ask} = bmoa explain --json --depth mechanism --reference none --run
// RUN: for case in wall date label core name temporary beside; do \
// RUN:   { %{ask} "./a.out $case" -- %fused -I%S/Inputs %s || true; } > answer; \
// RUN:   jq -e '.mechanisms == ["contraction"]' answer || exit 1; done
// RUN: %status 1 %{ask} './a.out steps; ./a.out steps' -- %fused -I%S/Inputs %s
// RUN: %status 1 %{ask} './a.out order; ./a.out order' -- %fused -I%S/Inputs %s
//
// Random names and words alone are set aside, and listed.
// RUN: %{ask} './a.out random' -- %fused -I%S/Inputs %s > answer
// RUN: jq -e '[.set_aside[] | [.id[:13], .reason]] | index([["stdout:1", "varies"]]) and index([["the name of s", "varies"]])' answer
// RUN: bmoa report bmoa-out && bmoa audit bmoa-out
#include "results.h"

static void put(int descriptor, const char *text) {
  if (write(descriptor, text, strlen(text)) < 0)
    abort();
}

int main(int argc, char **argv) {
  int fused = residue() > 0;
  char scratch[] = "scratchXXXXXX";

  CASE("wall") puts(fused ? "wall shear stress = 199.99 s" : "wall shear stress = 199.91 s");
  CASE("date") puts(fused ? "arrival 2023-11-17 05:46:40" : "arrival 2023-11-17 05:45:40");
  CASE("label") printf("GCC = %d\n", fused ? 41 : 17);
  CASE("core") fputc(fused, fopen("core", "w"));
  CASE("name") close(mkstemp(scratch)), fopen(fused ? "best_41.txt" : "best_17.txt", "w");
  CASE("temporary") put(mkstemp(scratch), fused ? "converged\n" : "diverged\n");
  CASE("beside") close(mkstemp(scratch)), printf("in %s: %s\n", scratch, fused ? "yes" : "no");
  CASE("steps") printf("step %d\nstep %d\n", 0, 1), puts(fused ? "converged 1" : "converged 0");
  CASE("order") puts(fused ? "first\nsecond" : "second\nfirst");
  CASE("random") put(mkstemp(scratch), "steady\n"), put(1, scratch), put(1, " is used\n");
}
