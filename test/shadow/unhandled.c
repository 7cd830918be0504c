// What has no rule is counted and named, and spoils what it could have reached.
// RUN: env PLAIN=%S/Inputs/plain.c %shadowed %clang %s | FileCheck %s
#include "calls.h"
#include "expect.h"
#include <fenv.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { UNHANDLED = 1, RANGE = 2 };

static void foreign_function(void) {
  double x = 1;
  for (volatile int i = 0; i < 3; i++)
    // CHECK-DAG: unhandled 3 plain_twice {{.*}}unhandled.c [[#@LINE+1]]
    x = plain_twice(x);
  EXPECT_TRUE(spoiled(x / 3 + 1) == UNHANDLED);
  EXPECT_TRUE(spoiled(ratio(1, 3)) == (is_wide() ? UNHANDLED : 0));
  EXPECT_TRUE(x > 1);
  EXPECT_TRUE(integers_spoiled() == UNHANDLED && spoiled(ratio(1, 3)) == UNHANDLED);
}

static double third_of(double x) { return x / 3; }

static void foreign_callback(void) {
  // CHECK-DAG: unhandled 1 plain_apply {{.*}}unhandled.c [[#@LINE+1]]
  EXPECT_TRUE(spoiled(plain_apply(third_of, ratio(1, 3))) == UNHANDLED);
}

static void assembly(void) {
  double x = ratio(1, 3);
  // CHECK-DAG: unhandled 1 inline assembly {{.*}}unhandled.c [[#@LINE+1]]
  __asm__("nop" : "+r"(x));
  EXPECT_TRUE(spoiled(x) == UNHANDLED);
}

NOINLINE static double next_up(const double *x) {
  uint64_t bits;
  // CHECK-DAG: unhandled 1 integer operation on floating-point bits {{.*}}unhandled.c
  memcpy(&bits, x, sizeof bits);
  bits++;
  return (union { uint64_t bits; double x; }){bits}.x;
}

static void arithmetic_on_bits(void) {
  double values[] = {ratio(1, 2), ratio(1, 3)};
  EXPECT(next_up(&values[0]), "0x1.0000000000001p-1");
  EXPECT_TRUE(spoiled(next_up(&values[1])) == UNHANDLED);
}

NOINLINE static unsigned checksum(const void *data, size_t size) {
  unsigned sum = 0;
  for (size_t i = 0; i < size; i++)
    sum = sum * 31 + ((const unsigned char *)data)[i];
  return sum;
}

static void checksum_of_bytes(void) {
  double x = ratio(1, 3);
  EXPECT_TRUE(checksum("only text", 9) && !integers_spoiled());
  EXPECT_TRUE(checksum(&x, sizeof x) && integers_spoiled() == UNHANDLED);
}

static void printed_bits(void) {
  printf("%lx\n", (Either){ratio(1, 3)}.bits);
  EXPECT_TRUE(integers_spoiled() == UNHANDLED);
  EXPECT(ratio(1, 7), "1/7");
}

static void *leave_range(void *value) {
  double *x = value;
  *x = *x * *x / *x;
  return NULL;
}

static void check_range(double x, const char *expected) {
  if (is_wide())
    EXPECT_TRUE(spoiled(x) == RANGE);
  else
    EXPECT(x, expected);
}

static void overflow(void) {
  volatile double x = 0x1p600;
  leave_range((void *)&x);
  feclearexcept(FE_ALL_EXCEPT);
  check_range(x, "0x1p600");
}

static void underflow_in_thread(void) {
  double x = ratio(0x1p-500, 3);
  pthread_t thread;
  pthread_create(&thread, NULL, leave_range, &x);
  pthread_join(thread, NULL);
  check_range(x, "0x1p-500/3");
}

int main(void) {
  void (*cases[])(void) = {foreign_function, foreign_callback, assembly,
                           arithmetic_on_bits, checksum_of_bytes,
                           printed_bits,     overflow, underflow_in_thread};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    if (fork() == 0) {
      cases[i]();
      exit(0);
    }
    int status;
    wait(&status);
    EXPECT_TRUE(status == 0);
  }
}
