// Values that arrive through MPI have no shadows, so nothing after them is trusted.
// RUN: split-file %s %t
// RUN: env LEVELS=-O2 PLAIN=%t/mpi.c %shadowed %clang %t/main.c | FileCheck %s
// CHECK-COUNT-2: unhandled 1 MPI_Allreduce {{.*}}main.c 14

//--- mpi.c
#include <string.h>
char ompi_mpi_int[4], ompi_mpi_double[8];
int MPI_Allreduce(const void *from, void *to, int count, char *type) {
  memcpy(to, from, count * (type == ompi_mpi_int ? 4 : 8));
  return 0;
}
int MPI_Get_count(int *count) { return *count = 1; }

//--- main.c
#include "expect.h"
extern char ompi_mpi_int[], ompi_mpi_double[];
int MPI_Allreduce(const void *from, void *to, int count, char *type);
int MPI_Get_count(int *count);

int main(void) {
  int count, total;
  MPI_Get_count(&count);
  MPI_Allreduce(&count, &total, 1, ompi_mpi_int);
  double part = ratio(total, 3), sum;
  EXPECT(part, "1/3");
  EXPECT_TRUE(!integers_spoiled());

  MPI_Allreduce(&part, &sum, 1, ompi_mpi_double);
  EXPECT_TRUE(spoiled(sum) && integers_spoiled());
}
