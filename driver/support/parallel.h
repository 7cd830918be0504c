/* Spreads independent work over the cores. */
#pragma once

#include "support/base.h"

/* The default, and 0, mean one job for each core. */
void parallel_set_jobs(int jobs);
unsigned parallel_jobs(void);

typedef bool (*ParallelTask)(unsigned index, void *data, GError **error);

/* Calls `task` for each index below `count`, and starts no more after the first failure. Calls may
 * nest: all of them together keep to the number of jobs. */
bool parallel_for(unsigned count, ParallelTask task, void *data, GError **error);
