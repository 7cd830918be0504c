/* A Jacobi sweep of the five-point stencil. */
#include "benchmark.h"

enum { N = STENCIL_SIDE };
real grids[2][N][N];

void set_up(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      grids[0][i][j] = grids[1][i][j] = sample(i * j);
}

void step(void) {
  static int turn;
  real(*from)[N] = grids[turn];
  real(*to)[N] = grids[turn ^= 1];
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++)
      to[i][j] = (real)0.2 *
                 (from[i][j] + from[i][j - 1] + from[i][j + 1] + from[i - 1][j] + from[i + 1][j]);
}
