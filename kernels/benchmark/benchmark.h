/* A kernel of the shadow benchmark: utils/benchmark-shadow builds each in float and in double. */
#pragma once

#ifndef REAL
#define REAL double
#endif
typedef REAL real;

/* Sizes, which the MPFR versions share. */
enum {
  DENSE_ORDER = 96,
  STENCIL_SIDE = 700,
  SPARSE_ROWS = 20000,
  SPARSE_PER_ROW = 12,
  BODIES = 160,
  CALL_STEPS = 10000,
  SAMPLES = 2000
};

void set_up(void);
/* Can be repeated any number of times: no value grows or fades away. */
void step(void);

/* Between 0.5 and 1.5, and not exact in any format. */
static inline real sample(int index) {
  return (real)(index % 101 + 50) / 101;
}

static inline int sparse_column(int row, int entry) {
  return (row * 7 + entry * entry * 131) % SPARSE_ROWS;
}
