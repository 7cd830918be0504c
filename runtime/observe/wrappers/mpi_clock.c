/* MPI's clock. */
#include "observe/clock.h"
#include "observe/wrappers/wrap.h"

WRAP(double, MPI_Wtime, void) {
  return bmoa_clock_read_seconds(BMOA_MPI_TIME, real_MPI_Wtime());
}
