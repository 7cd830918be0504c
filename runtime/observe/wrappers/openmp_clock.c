/* OpenMP's clock. */
#include "observe/clock.h"
#include "observe/wrappers/wrap.h"

WRAP(double, omp_get_wtime, void) {
  return bmoa_clock_read_seconds(BMOA_OPENMP_TIME, real_omp_get_wtime());
}
