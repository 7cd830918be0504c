/* MPI's clock. See skew.h. */
#include "observe/skew.h"
#include "observe/wrappers/wrap.h"

WRAP(double, MPI_Wtime, void) {
  return real_MPI_Wtime() + (double)bmoa_skew_reading() / BMOA_NANOSECONDS;
}
