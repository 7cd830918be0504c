/* The plugin's label for each instance that deviates: `explain`, at mechanism depth. */
#pragma once

#include "matrix/experiment.h"

/* `by_case` has an array of records for each of the design's cases. Appends to those arrays. */
bool plugin_labels_add_records(const Experiment *experiment, json_t *const *by_case,
                               GError **error);
