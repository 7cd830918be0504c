#include "number.h"

enum { N = STENCIL_SIDE };
static Number grids[2][N][N];

void set_up(void) {
  for (int i = 0; i < 2 * N; i++)
    for (int j = 0; j < N; j++)
      start_sample(&grids[i / N][i % N][j], i % N * j);
}

void step(void) {
  static int turn;
  Number(*from)[N] = grids[turn];
  Number(*to)[N] = grids[turn ^= 1];
  LOCAL(weight, 0.2);
  LOCAL(sum, 0);
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++) {
      ADD(sum, from[i][j], from[i][j - 1]);
      ADD(sum, sum, from[i][j + 1]);
      ADD(sum, sum, from[i - 1][j]);
      ADD(sum, sum, from[i + 1][j]);
      MUL(to[i][j], weight, sum);
    }
}
