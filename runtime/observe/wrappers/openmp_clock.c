/* OpenMP's clock. See skew.h. */
#include "observe/skew.h"
#include "observe/wrappers/wrap.h"

WRAP(double, omp_get_wtime, void) {
  return real_omp_get_wtime() + (double)bmoa_skew_reading() / BMOA_NANOSECONDS;
}
