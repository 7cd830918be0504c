/* Reassociation removes the compensation: `lost` is 1 in a strict build, and 0 with it. */
#pragma once

static volatile double big = 1e16;

__attribute__((noinline)) static double lost(double small) {
  double start = big;
  double sum = start + small;
  return small - (sum - start);
}
