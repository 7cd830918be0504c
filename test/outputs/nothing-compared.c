// Exit status 0 means that results were compared.
// RUN: %scratch
// DEFINE: %{build} = -- %fused -I%S/Inputs %s
// RUN: %status 2 %ask %{build} 2>&1 | FileCheck %s --check-prefix=USAGE
// RUN: %status 2 %ask --run './a.out help' %{build} 2>&1 | grep 'exit with status 1 without'
// USAGE:      nothing was compared: both builds exit with status 2 without putting out a result
// USAGE-NEXT: usage: a.out CASE
// RUN: %status 2 %ask --run './a.out random' %{build} 2>&1 | grep 'every output varies'
// RUN: %status 2 %ask --run './a.out fails' --only 'no such' %{build} 2>&1 | grep 'leave no output'
// RUN: %status 2 %ask --run './a.out fails' --only 'error[5]' %{build} 2>&1 | grep 'leave no output'
//
// RUN: %ask --run './a.out random' --only 'exit status' %{build}
// RUN: for case in fails reports silent; do %ask --run "./a.out $case" %{build} || exit 1; done
// RUN: %status 1 %ask --run './a.out status' %{build}
#include "results.h"

#include <sys/random.h>

int main(int argc, char **argv) {
  if (argc < 2)
    return fputs("usage: a.out CASE\n", stderr), 2;
  unsigned number = 0;
  volatile double one = 1;
  CASE("help") return printf("give at most %d cases\n", 1), 1;
  CASE("random") return getrandom(&number, sizeof number, 0) < 0 || printf("mean %g\n", number * 0.5) < 0;
  CASE("fails") return printf("error %g\n", 0.5), 1;
  CASE("reports") return puts(one / 3 > 0.3 ? "FAILED" : "ok"), 1;
  CASE("silent") return 3;
  return residue() > 0;
}
