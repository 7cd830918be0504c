/* Power iteration with a matrix in compressed rows. */
#include "benchmark.h"

enum { N = SPARSE_ROWS };
int starts[N + 1], columns[N * SPARSE_PER_ROW];
real entries[N * SPARSE_PER_ROW], x[N], y[N];

void set_up(void) {
  for (int i = 0, at = 0; i < N; starts[++i] = at) {
    x[i] = sample(i);
    for (int k = 0; k < SPARSE_PER_ROW; k++, at++) {
      columns[at] = sparse_column(i, k);
      entries[at] = sample(at);
    }
  }
}

void step(void) {
  real largest = 0;
  for (int i = 0; i < N; i++) {
    real sum = 0;
    for (int at = starts[i]; at < starts[i + 1]; at++)
      sum += entries[at] * x[columns[at]];
    y[i] = sum;
    if (sum > largest)
      largest = sum;
  }
  for (int i = 0; i < N; i++)
    x[i] = y[i] / largest;
}
