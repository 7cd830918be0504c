/* Keeps the runs of a result folder to a few times the size of one run's outputs. */
#pragma once

#include "variants/store.h"

/* If the large files of the runs take more than that, packs them: first those of the runs below
 * `evidence` whose names are in `cited`, then the cache's as far as there is room. The cache loses
 * the others. Adds the names of the evidence's packs to `cited`. No run can be read afterwards. */
bool shrink_runs(Store *store, const char *evidence, GHashTable *cited, GError **error);
