/* C = C / 2 + A B */
#include "benchmark.h"

enum { N = DENSE_ORDER };
real a[N][N], b[N][N], c[N][N];

void set_up(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      a[i][j] = sample(i + 3 * j);
      b[i][j] = sample(5 * i + j);
    }
}

void step(void) {
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < N; j++)
      c[i][j] *= (real)0.5;
    for (int k = 0; k < N; k++)
      for (int j = 0; j < N; j++)
        c[i][j] += a[i][k] * b[k][j];
  }
}
