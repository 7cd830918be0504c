/* Makes timings differ between the repeats of a program, so that none is taken for a result.
 *
 * A short run can print "0 s" three times and "1 s" the fourth. So in repeat N the clocks jump
 * ahead by a second the first N times that each place in the program reads one. A loop that polls
 * the clock against a time limit thus sees a few seconds pass, not one for each turn. */
#pragma once

#include <stdint.h>

enum { BMOA_NANOSECONDS = 1000000000 };

/* Counts a reading, and returns the nanoseconds to add to it: 0 outside a repeat. */
int64_t bmoa_skew_reading(void);
/* How many readings this thread has counted. */
unsigned bmoa_skew_readings(void);
/* What the last reading had added. */
int64_t bmoa_skew_so_far(void);
/* Seconds to add to today's date, so that each field of it differs between repeats. */
int64_t bmoa_skew_of_date(void);
