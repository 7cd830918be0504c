/* Runs one case in every configuration with every compiler, and records all five baselines. */
#pragma once

#include "matrix/experiment.h"

/* A new array of records. A case whose result varies between runs gets only those on repeats. */
json_t *case_records(const Experiment *experiment, const Case *which, GError **error);
