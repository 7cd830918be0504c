/* The paper's controlled study: the whole analysis behind `bmoa matrix`. */
#pragma once

#include "matrix/design.h"
#include "records/results.h"

/* A new array of records, the first of which has the design as its context.study. Publishes
 * nothing. `timeout` is in seconds, for each run. */
json_t *matrix_run(const Design *design, Results *results, double timeout, GError **error);
