/* Rank 1 alone deviates. The argument says what it does then. */
#include "sum.h"

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double own = rank == 1 ? lost(1) : 2;
  if (own == 0 && strcmp(argv[1], "crash") == 0)
    raise(SIGSEGV);
  if (own == 0 && strcmp(argv[1], "abort") == 0)
    MPI_Abort(MPI_COMM_WORLD, 7);
  MPI_Barrier(MPI_COMM_WORLD);
  printf("own %g\n", own);
  MPI_Finalize();
}
