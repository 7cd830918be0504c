/* Runs one case in every configuration with every compiler, and records all five baselines. */
#pragma once

#include "matrix/bench.h"

/* A new array of records. A case whose result varies between runs gets only those on repeats. */
json_t *case_records(const Bench *bench, const Case *which, GError **error);
