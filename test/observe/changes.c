// What is reported when two runs differ, and what is not.
// RUN: %clang -O1 %s %observe -lm -o %t
// DEFINE: %{case} = unset
// DEFINE: %{pair} = %record %t.a %t %{case} 0 && %record %t.b %t %{case} 1 && %compare %t.a %t.b
// DEFINE: %{check} = FileCheck %s --match-full-lines --check-prefix
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// REDEFINE: %{case} = once
// RUN: %{pair} | %{check} ONCE
// ONCE:      hidden: double 1 1.0000000000000002 1 unknown no reference was computed
// ONCE-NEXT: wide: double 9.5 -100.25 {{.*}}
// ONCE-NEXT: quoted: double 0.5 1.5 {{.*}}
// ONCE-NEXT: bits: integer 1044 43981 unknown it is printed as a bit pattern{{.*}}
// ONCE-NEXT: hex: double 0.5 1.5 {{.*}}
// ONCE-NEXT: special: double 0 nan nan unknown a NaN or an infinity has no error to compare
// ONCE-NEXT: special#2: double 0 -0 0 signed-zero unknown {{.*}}
// ONCE-NEXT: special#3: double 1 inf infinity unknown {{.*}}
// ONCE-NEXT: deviating 8, unknown
static void once(int changed) {
  char text[32];
  printf("hidden %.3f\n", 1 + changed * 0x1p-52);
  FILE *file = fopen("log.txt", "w");
  fprintf(file, "wide |%8.2f|\n", changed ? -100.25 : 9.5);
  sprintf(text, "quoted %e", 0.5 + changed);
  puts(text);
  printf("bits %08x\n", changed ? 0xabcd : 0x414);
  printf("hex %a\n", 0.5 + changed);
  printf("special %g %g %g %g\n", changed ? NAN : 0, changed ? -0.0 : 0, changed ? INFINITY : 1,
         changed ? -NAN : NAN);
}

// Outputs after an extra line still line up.
// REDEFINE: %{case} = longer
// RUN: %{pair} | %{check} LONGER
// LONGER:      step[2]: integer 2 missing unknown only one build puts it out
// LONGER-NEXT: step/residual[2]: double 0.25 missing unknown only one build puts it out
// LONGER-NEXT: stdout:4: slow convergence missing unknown only one build puts it out
// LONGER:      deviating 3, unknown
static void longer(int changed) {
  for (int i = 0; i < 2 + changed; i++)
    printf("step %d residual %g\n", i, ldexp(1, -i));
  if (changed)
    puts("slow convergence");
  printf("%s %g\n", "result", 42.0);
}

// A word in a label changes, and the values keep their partners.
// REDEFINE: %{case} = relabelled
// RUN: %{pair} | %{check} RELABELLED
// RELABELLED:      pass[2]: double 2 2.5 {{.*}}
// RELABELLED-NEXT: stdout:2: pass 1 fail 1 unknown {{.*}}
// RELABELLED:      deviating 2, unknown
static void relabelled(int changed) {
  for (int i = 0; i < 3; i++)
    printf("%s %g\n", changed && i == 1 ? "fail" : "pass", i + (i == 2) * changed * 0.5);
}

// REDEFINE: %{case} = text
// RUN: %{pair} | %{check} TEXT
// TEXT:      stdout:1: double 1.5 1.51 unknown no reference was computed
// TEXT-NEXT: stderr:1: alpha beta unknown {{.*}}
// TEXT-NEXT: data.bin@2: 01 00 02 00 unknown {{.*}}
// TEXT-NEXT: extra.txt: 0 bytes missing unknown only one build puts it out
// TEXT-NEXT: exit status: exit 0 exit 3 unknown {{.*}}
// TEXT-NEXT: deviating 5, unknown
// RUN: %compare --absolute 0.02 --only stdout --same %t.a %t.b
// RUN: %compare --ignore 'std*' --ignore '*.???' --ignore 'exit status' --same %t.a %t.b
static void text(int changed) {
  puts(changed ? "unobserved 1.51" : "unobserved 1.50");
  fputs(changed ? "beta\nalpha\n" : "alpha\nbeta\n", stderr);
  fwrite((short[]){7, (short)(1 + changed)}, 2, 2, fopen("data.bin", "w"));
  if (changed)
    fopen("extra.txt", "w");
  exit(3 * changed);
}

// REDEFINE: %{case} = close
// RUN: %{pair} --ulps 2 --sites '[{"format": "x %%g\n", "argument": 0, "type": "float"}]' | %{check} CLOSE
// CLOSE:      x[2]: float 4 4.0000014 3 {{.*}}
// CLOSE-NEXT: n: integer 1000 1001 {{.*}}
// CLOSE-NEXT: tolerated x[1]: float 4 4.000001 2 {{.*}}
// RUN: %compare --relative 1e-3 --same %t.a %t.b && not %compare --relative 9e-4 --same %t.a %t.b
// RUN: %compare --absolute 1 --same %t.a %t.b
// RUN: %compare --only 'x[0]' --same %t.a %t.b && not %compare --only 'x[1]' --same %t.a %t.b
// RUN: %compare --ignore x --ignore n --same %t.a %t.b
// RUN: %compare --sites '[{"format": "x %%g\n", "argument": 0, "type": "double"}]' %t.a %t.b | %{check} DOUBLE
// DOUBLE: x[1]: double 4 4.000000953674316 1073741824 {{.*}}
static void close(int changed) {
  for (int i = 0; i < 3; i++)
    printf("x %g\n", 4 + (float)(changed && i ? i + 1 : 0) * 0x1p-21f);
  printf("n %d\n", 1000 + changed);
}

// An ignored value accounts for its own printout, in any notation, and for nothing else.
// REDEFINE: %{case} = lookalike
// RUN: %{pair} --ignore 'count*' | %{check} LOOKALIKE
// LOOKALIKE:      stdout:{{[0-9]}}: {{.*}}
// LOOKALIKE-NEXT: deviating 1, unknown
static void lookalike(int changed) {
  printf("count %d\n", changed);
  puts(changed ? "converged 1" : "converged 0");
  printf("count %x %o %a %.2e\n", 15 + changed, 7 + changed, 0.75 + changed, 1e-300 * changed);
  printf("count %.2f%.2f%.2f\n", 1.25, 9.75 + changed, 3.5 + changed);
}

int main(int argc, char **argv) {
  const char *names[] = {"once", "longer", "relabelled", "text", "close", "lookalike"};
  void (*cases[])(int) = {once, longer, relabelled, text, close, lookalike};
  for (int i = 0; i < 6; i++)
    if (strcmp(argv[1], names[i]) == 0)
      cases[i](atoi(argv[2]));
}
