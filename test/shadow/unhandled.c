// What has no rule is counted and named, and spoils what it could have reached.
// RUN: env PLAIN=%S/Inputs/plain.c %shadowed %clang %s | FileCheck %s
#include "calls.h"
#include "expect.h"
#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>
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
  void (*cases[])(void) = {foreign_function, foreign_callback, assembly, overflow, underflow_in_thread};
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
