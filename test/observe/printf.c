// Every number handed to the printf family is recorded, and the program's text stays as it was.
// RUN: %clang -O2 %s -o %t.plain && %t.plain > %t.expected
// RUN: %clang -O2 %s %observe -o %t && %record %t.run %t && cmp %t.expected %t.run/stdout
// RUN: %compare %t.run | FileCheck %s --match-full-lines
// RUN: gcc -O2 -D_FORTIFY_SOURCE=2 -w %s %observe -o %t.checked && %record %t.checked.run %t.checked
// RUN: %compare %t.checked.run | FileCheck %s --match-full-lines
// RUN: env -u BMOA_OUTPUT_DIR %t | cmp %t.expected
#define _GNU_SOURCE
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stdout, format, arguments);
  va_end(arguments);
}

int main(void) {
  volatile double x = 0.1;
  char text[64], *allocated;
  // CHECK:      energy: double 0.1
  // CHECK-NEXT: energy/mass: long double 0.25
  printf("energy = %.1f, mass = %Lg\n", x, 0.25L);
  // CHECK-NEXT: ints: integer -1
  // CHECK-NEXT: ints#2: integer 44
  // CHECK-NEXT: ints#3: integer 18446744073709551615
  // CHECK-NEXT: ints#4: integer -9223372036854775807
  printf("ints %hd %hhu %zu %lld %p\n", -1, 300, (size_t)-1, -9223372036854775807LL, NULL);
  // CHECK-NEXT: second: double 2.5
  // CHECK-NEXT: second/first: double 0.1
  printf("second %2$*3$g first %1$g\n", x, 2.5, 9);
  // CHECK-NEXT: padded: double 0.1
  printf("100%% %.*s %*.*f\n", 6, "padded and cut", 8, 2, x);
  // CHECK-NEXT: through a list: double 0.1
  say("through a list: %g\n", x);
  // CHECK-NEXT: label: double 0.1
  printf("label: ");
  printf("%g\n", x);
  // CHECK-NEXT: seconds: double 0.1
  printf("%g seconds\n", x);
  // CHECK-NEXT: heading[0]: double 0
  // CHECK-NEXT: heading[1]: double 0.1
  puts("heading");
  for (int i = 0; i < 2; i++)
    printf("%g ", x * i);
  putchar('\n');
  // CHECK-NEXT: string: double 0.1
  // CHECK-NEXT: allocated: double 0.1
  snprintf(text, (size_t)snprintf(NULL, 0, "string %g", x) + 1, "string %g", x);
  if (asprintf(&allocated, "allocated %g", x) > 0)
    free(allocated);
  // CHECK-NEXT: descriptor: double 0.1
  fflush(stdout);
  dprintf(1, "descriptor %g\n", x);
  // CHECK-NEXT: errno: double 0.1
  errno = EDOM;
  printf("errno %g %m\n", x);
  // CHECK-NEXT: deviating 0, neutral
}
