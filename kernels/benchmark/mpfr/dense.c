#include "number.h"

enum { N = DENSE_ORDER };
static Number a[N][N], b[N][N], c[N][N];

void set_up(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      start_sample(&a[i][j], i + 3 * j);
      start_sample(&b[i][j], 5 * i + j);
      start(&c[i][j], 0);
    }
}

void step(void) {
  LOCAL(half, 0.5);
  LOCAL(product, 0);
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < N; j++)
      MUL(c[i][j], c[i][j], half);
    for (int k = 0; k < N; k++)
      for (int j = 0; j < N; j++) {
        MUL(product, a[i][k], b[k][j]);
        ADD(c[i][j], c[i][j], product);
      }
  }
}
