// BLAS's results have the shadows that loops give, in each layout and with any step.
// RUN: env LEVELS=-O2 %shadowed %clang %s -lblas
#include "expect.h"
#include <cblas.h>
#include <math.h>
#include <string.h>

enum { M = 3, N = 4, K = 2, LEAD = 5, SIZE = LEAD * LEAD };
static double a[SIZE], b[SIZE], c[SIZE], wanted[SIZE];

void dgemv_(const char *, const int *, const int *, const double *, const double *, const int *,
            const double *, const int *, const double *, double *, const int *, size_t);

/* Comparisons follow the shadows, so this is far below what a double can tell. */
#define EXPECT_SAME(x, y) EXPECT_TRUE(fabs((x) - (y)) < 1e-26)
#define EXPECT_WANTED()                                                                            \
  for (int i = 0; i < SIZE; i++)                                                                   \
  EXPECT_SAME(c[i], wanted[i])

static void fill(void) {
  for (int i = 0; i < SIZE; i++) {
    a[i] = ratio(i - 9, 7);
    b[i] = ratio(3, i + 11);
    wanted[i] = c[i] = ratio(i + 1, 13);
  }
}

static int at(int flips, int i, int j) { return flips ? i * LEAD + j : i + j * LEAD; }

static void vectors(double alpha) {
  fill();
  double dot = 0, squares = 0, sizes = 0;
  for (int i = 0; i < N; i++) {
    dot += a[2 * i] * b[3 * (N - 1 - i)];
    squares += a[2 * i] * a[2 * i];
    sizes += fabs(a[4 * i]);
    wanted[i] = (wanted[i] + alpha * a[2 * (N - 1 - i)]) * alpha;
    wanted[10 + i] = b[i];
    wanted[20 + i] = a[i];
  }
  EXPECT_SAME(cblas_ddot(N, a, 2, b, -3), dot);
  EXPECT_SAME(cblas_dnrm2(N, a, 2), sqrt(squares));
  EXPECT_SAME(cblas_dasum(N, a, 4), sizes);
  cblas_daxpy(N, alpha, a, -2, c, 1);
  cblas_dscal(N, alpha, c, 1);
  cblas_dcopy(N, b, 1, c + 10, 1);
  cblas_dswap(N, a, 1, c + 20, 1);
  EXPECT_SAME(a[0], ratio(21, 13));
  EXPECT_WANTED();
  float thirds[] = {ratiof(1, 3), ratiof(2, 3)};
  EXPECT(cblas_sdot(2, thirds, 1, thirds, 1), "5/9");
}

static void matrices(int by_rows, int flips_a, int flips_b, double alpha, double beta) {
  enum CBLAS_ORDER order = by_rows ? CblasRowMajor : CblasColMajor;
  enum CBLAS_TRANSPOSE how_a = flips_a ? CblasTrans : CblasNoTrans;
  fill();
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++) {
      double *sum = &wanted[at(by_rows, i, j)];
      *sum *= beta;
      for (int k = 0; k < K; k++)
        *sum += alpha * a[at(by_rows ^ flips_a, i, k)] * b[at(by_rows ^ flips_b, k, j)];
      *sum += beta * a[2 * i] * b[j];
    }
  cblas_dgemm(order, how_a, flips_b ? CblasTrans : CblasNoTrans, M, N, K, alpha, a, LEAD, b, LEAD,
              beta, c, LEAD);
  cblas_dger(order, M, N, beta, a, 2, b, 1, c, LEAD);
  EXPECT_WANTED();

  fill();
  int rows = flips_a ? N : M, inner = flips_a ? M : N;
  for (int i = 0; i < rows; i++) {
    wanted[i] *= beta;
    for (int k = 0; k < inner; k++)
      wanted[i] += alpha * a[at(by_rows ^ flips_a, i, k)] * b[2 * k];
  }
  if (by_rows || flips_b)
    cblas_dgemv(order, how_a, M, N, alpha, a, LEAD, b, 2, beta, c, 1);
  else
    dgemv_(flips_a ? "t" : "N", &(int){M}, &(int){N}, &alpha, a, &(int){LEAD}, b, &(int){2}, &beta,
           c, &(int){1}, 1);
  for (int i = 0; i < N; i++) {
    wanted[10 + i] *= beta;
    for (int k = 0; k < N; k++)
      wanted[10 + i] += alpha * a[at(by_rows ^ flips_b, i < k ? i : k, i < k ? k : i)] * b[k];
  }
  cblas_dsymv(order, flips_b ? CblasLower : CblasUpper, N, alpha, a, LEAD, b, 1, beta, c + 10, 1);
  EXPECT_WANTED();
}

int main(void) {
  vectors(ratio(2, 3));
  for (int i = 0; i < 8; i++)
    matrices(i & 1, i >> 1 & 1, i >> 2, ratio(2, 3), ratio(5, 9));
}
