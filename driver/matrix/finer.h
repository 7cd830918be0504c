/* The plugin's finer label for each instance that deviates: `explain`, at mechanism depth. */
#pragma once

#include "matrix/bench.h"

/* `by_case` has an array of records for each of the design's cases. Appends to those arrays. */
bool finer_add_records(const Bench *bench, json_t *const *by_case, GError **error);
