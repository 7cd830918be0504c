#pragma once
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* 0 in strict, 5.5e-17 if it is fused. */
static double residue(void) {
  volatile double tenth = 0.1, ten = 10;
  return tenth * ten - 1;
}

/* Fast math drops the compensation, and the fourth digit changes. */
static float compensated(int count) {
  float sum = 0, lost = 0;
  for (int i = 0; i < count; i++) {
    float term = 0.1f * (float)(1 + i % 3) - lost, next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  return sum;
}

static int drops_compensation(void) {
  volatile int count = 300000;
  return fabsf(compensated(count) - 60000) > 0.1f;
}

#define CASE(name) if (strcmp(argv[1], name) == 0)
