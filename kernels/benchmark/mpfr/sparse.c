#include "number.h"

enum { N = SPARSE_ROWS, ENTRIES = N * SPARSE_PER_ROW };
static int columns[ENTRIES];
static Number entries[ENTRIES], x[N], y[N];

void set_up(void) {
  for (int at = 0; at < ENTRIES; at++) {
    columns[at] = sparse_column(at / SPARSE_PER_ROW, at % SPARSE_PER_ROW);
    start_sample(&entries[at], at);
  }
  for (int i = 0; i < N; i++) {
    start_sample(&x[i], i);
    start(&y[i], 0);
  }
}

void step(void) {
  LOCAL(largest, 0);
  LOCAL(product, 0);
  for (int i = 0; i < N; i++) {
    mpfr_set_zero(y[i].x, 1);
    for (int at = i * SPARSE_PER_ROW; at < (i + 1) * SPARSE_PER_ROW; at++) {
      MUL(product, entries[at], x[columns[at]]);
      ADD(y[i], y[i], product);
    }
    mpfr_max(largest.x, largest.x, y[i].x, NEAREST);
  }
  for (int i = 0; i < N; i++)
    DIV(x[i], y[i], largest);
}
