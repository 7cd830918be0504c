/* The clocks that a run sees (see BMOA_ENV_CLOCK in abi/abi.h).
 *
 * In every run the first reading of the date gives one fixed moment, so that all builds print the
 * same dates and draw the same seeds. Time then passes as it really does, but for two experiments:
 * - A slow clock changes every timing that is not zero, and ends no time limit early.
 * - A jumping clock changes the timings that are zero, too.
 *
 * This code is linked into the program. With BMOA_PRELOAD it is also libbmoa-clock.so, which brings
 * the experiments to libraries and to other tools of the run, and leaves the date of none fixed. */
#pragma once

#include <stdint.h>
#include <time.h>

#define BMOA_NANOSECONDS INT64_C(1000000000)

typedef enum {
  BMOA_DATE,
  BMOA_STEADY_TIME,
  BMOA_OPENMP_TIME,
  BMOA_MPI_TIME,
  BMOA_PROCESSOR_TIME, /* this and the later ones start at zero */
  BMOA_USER_TIME,
  BMOA_SYSTEM_TIME,
  BMOA_OTHER_TIME /* of threads and children: readings need not follow each other */
} BmoaClock;

/* What the run sees when `clock` really shows `nanoseconds`. */
int64_t bmoa_clock_read(BmoaClock clock, int64_t nanoseconds);
double bmoa_clock_read_seconds(BmoaClock clock, double seconds);
/* The same for a count of resources, such as the peak of memory. */
long bmoa_clock_read_usage(long count);
/* The real moment of a deadline that was computed from a reading. Returns `deadline` or `room`. */
const struct timespec *bmoa_clock_real_deadline(const struct timespec *deadline,
                                                struct timespec *room);
