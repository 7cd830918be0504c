// Outputs find their shadows, in printouts and in binary files.
// ASan has a write() of its own, which displaces ours.
// UNSUPPORTED: asan-runtime
// RUN: %clang -O1 -I%root/runtime %s %observe -lm -o %t
// RUN: %clang -O1 -DSHADOW -I%root/runtime %s %observe -lm -o %t.shadowed
// DEFINE: %{check} = FileCheck %s --match-full-lines --check-prefix
// RUN: %record %t.strict %t 2 3 && %record %t.candidate %t 1 3 && %record %t.shadow %t.shadowed 2 3
// RUN: %compare %t.strict %t.candidate wide:%t.shadow mpfr:%t.shadow | %{check} VERDICTS
// VERDICTS:      second: double 7.0002 7.0001 {{[0-9]+}} improvement 7.0{{0+}}
// VERDICTS-NEXT: second/first: double 0.0001 0.0002 {{[0-9]+}} degradation 0.0
// VERDICTS-NEXT: spoiled: {{.*}} unknown an operation without a shadow rule may have spoiled the reference
// VERDICTS-NEXT: count: integer 2 1 degradation 2.0{{0+}}
// VERDICTS-NEXT: row[1]: double 1.0002 1.0001 {{[0-9]+}} improvement 1.0{{0+}}
// VERDICTS-NEXT: a.bin@12: double 1.0002 1.0001 {{[0-9]+}} improvement 1.0{{0+}}
// VERDICTS-NEXT: b.bin@8: double 1.0002 1.0001 {{[0-9]+}} improvement 1.0{{0+}}
// VERDICTS-NEXT: b.bin@24: 02 00 00 00 01 00 00 00 unknown it is not a number of a known type
// VERDICTS-NEXT: array row: 3 1 improvement {"max": 0.0004, "rms": 0.000258199} {"max": 0.0004, "rms": 0.000238048}
// VERDICTS-NEXT: array a.bin: 3 1 improvement {"max": 0.0004, "rms": 0.000258199} {"max": 0.0004, "rms": 0.000238048}
// VERDICTS:      deviating 8, degradation

// A tolerance reaches into a binary file once its types are known.
// RUN: not %compare --only a.bin --absolute 2e-4 --same %t.strict %t.candidate
// RUN: %compare --only a.bin --absolute 2e-4 --same %t.strict %t.candidate mpfr:%t.shadow
// RUN: not %compare --only a.bin --absolute 5e-5 --same %t.strict %t.candidate mpfr:%t.shadow
// RUN: %compare --only '*.bin' --absolute 2e-4 %t.strict %t.candidate mpfr:%t.shadow | %{check} TOLERATED
// TOLERATED:      b.bin@24: {{.*}}
// TOLERATED-NEXT: tolerated a.bin@12: {{.*}}
// TOLERATED-NEXT: tolerated b.bin@8: {{.*}}
// TOLERATED-NEXT: deviating 1, unknown

// A stable reference's own values count, and a disagreement is kept.
// RUN: %compare --only second %t.strict %t.candidate stable:%t.strict mpfr:%t.shadow | %{check} STABLE
// STABLE: second: {{.*}} improvement 7.0{{0+}} {"stable": "degradation", "mpfr:300": "improvement"}

// RUN: %record %t.shadow %t.shadowed 2 2 && printf 'diverged\tsolve\ts.c\t9\n' > %t.shadow/values/shadow-1
// RUN: %compare %t.strict %t.candidate mpfr:%t.shadow | %{check} SHORTER
// SHORTER: second: {{.*}} improvement 7.0{{0+}}
// SHORTER: row[1]: {{.*}} unknown the reference run's outputs do not line up with the others; it first branched otherwise in solve at s.c:9
// RUN: echo '{"end": "timeout", "code": 0}' > %t.shadow/status.json
// RUN: %compare %t.strict %t.candidate mpfr:%t.shadow | %{check} ENDLESS
// ENDLESS: second: {{.*}} unknown the reference run did not end; it first branched otherwise in solve at s.c:9

// RUN: cd %t.shadow/files && env -u BMOA_OUTPUT_DIR %t.shadowed 2 1 2>&1 > /dev/null | %{check} BY-HAND
// BY-HAND: bmoa: second = 7.0002000000000004, shadow 7, error 0.0002
#include "Inputs/stub-shadow.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int error = atoi(argv[1]);
  printf("second %2$g first %1$g\n", (3 - error) * 1e-4, 7 + error * 1e-4);
  printf("spoiled %g\n", 13 + error * 1e-4);
  printf("count %d\n", error);
  double row[] = {0, 1 + error * 1e-4, 2.0004};
  for (int i = 0; i < atoi(argv[2]); i++)
    printf("row %g\n", row[i]);

  typed_start = row;
  typed_end = row + 3;
  FILE *file = fopen("renamed", "w");
  fputs("head", file);
  fwrite(row, sizeof *row, 3, file);
  fclose(file);
  rename("renamed", "a.bin");
  int descriptor = creat("b.bin", 0600);
  return write(descriptor, row, sizeof row) < 0 || write(descriptor, &error, sizeof error) < 0;
}
