// Shadows move with their values, and are dropped when anything else writes there.
// RUN: %shadowed %clang %s
// RUN: env LEVELS=-O2 %shadowed %clang %s -fno-builtin -fno-strict-aliasing
#define _GNU_SOURCE
#include "expect.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

NOINLINE static double *thirds(size_t count) {
  double *values = malloc(count * sizeof *values);
  for (size_t i = 0; i < count; i++)
    values[i] = ratio(i, 3);
  return values;
}

NOINLINE static void swap_bytes(char *a, char *b, size_t size) {
  for (size_t i = 0; i < size; i++) {
    char kept = a[i];
    a[i] = b[i];
    b[i] = kept;
  }
}

static void copies(volatile size_t count) {
  double *a = thirds(count), *b = calloc(count, sizeof *b);
  memcpy(b, a, count * sizeof *a);
  memmove(a + 1, a, (count - 1) * sizeof *a);
  EXPECT(a[1001], "1000/3");
  memmove(b, b + 2, (count - 2) * sizeof *b);
  EXPECT(b[1001], "1003/3");
  swap_bytes((char *)&a[2], (char *)&b[2], sizeof *a);
  EXPECT(a[2], "4/3");
  EXPECT_STORED(&b[2], "1/3");

  void *(*volatile copy)(void *, const void *, size_t) = memcpy;
  struct __attribute__((packed)) { char tag; double value; } volatile odd;
  copy((char *)&odd + 1, &a[3], sizeof *a);
  EXPECT(odd.value, "2/3");

  a = realloc(a, 1 << 22);
  EXPECT(a[1001], "1000/3");
}

typedef struct { int name; float weight; double key; } Item;

static int by_key(const void *a, const void *b) {
  double x = ((const Item *)a)->key, y = ((const Item *)b)->key;
  return (x > y) - (x < y);
}

// The keys differ only in their shadows.
static void sorting(void) {
  Item items[7];
  for (int i = 0; i < 7; i++)
    items[i] = (Item){i, ratiof(i, 7), 1 + i * 3 % 7 * lost()};
  qsort(items, 7, sizeof *items, by_key);
  for (int i = 0; i < 7; i++)
    EXPECT_TRUE(items[i].name == i * 5 % 7);
  EXPECT(items[1].weight, "5/7");
  EXPECT(items[2].key, "1.00000000000000000002");
}

// Each write leaves the very bits that were there.
static void inputs(void) {
  double *a = thirds(2), rounded = 1.0 / 3;
  sscanf("0.33333333333333331", "%lf", &a[1]);
  EXPECT(a[1], ROUNDED_THIRD);
  a[1] = ratio(1, 3);
  EXPECT_TRUE(sscanf("none", "%lf", &a[1]) == 0);
  EXPECT(a[1], "1/3");
  fread(&a[1], sizeof *a, 1, fmemopen(&rounded, sizeof rounded, "r"));
  EXPECT(a[1], ROUNDED_THIRD);
  EXPECT(strtod("0.33333333333333331", NULL), ROUNDED_THIRD);

  a[0] = lost();
  EXPECT_STORED(a, "1e-20 ~45");
  memset(a, 0, sizeof *a);
  EXPECT_STORED(a, "0");
  for (size_t count = 1000; count <= 1000000; count *= 1000) {
    double *old = malloc(count * sizeof *old);
    old[count / 2] = lost();
    EXPECT_STORED(&old[count / 2], "1e-20 ~45");
    free(old);
    double *fresh = calloc(count, sizeof *fresh);
    EXPECT_STORED(&fresh[count / 2], "0");
  }
}

NOINLINE static void through_asm_goto(double *values) {
  __asm__ goto("" : "+r"(values) : : : elsewhere);
  EXPECT(values[1] + *values, "1/3");
  return;
elsewhere:
  *values = 0;
}

int main(void) {
  copies(2000);
  sorting();
  inputs();
  through_asm_goto(thirds(2));
}
