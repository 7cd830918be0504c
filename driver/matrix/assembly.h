/* The study's binaries, and the evidence from their machine code. */
#pragma once

#include "matrix/experiment.h"

/* Builds every kernel in every configuration with every compiler. */
bool assembly_build_all(const Experiment *experiment, GError **error);

/* {"file", "fma", "vector", "reciprocal_estimate"}: the cited listing of a kernel's object, and the
 * counts over all its functions. With LTO it is that of the whole program. The store owns the
 * result. */
json_t *assembly_of(const Experiment *experiment, const Object *object, const Linked *linked,
                    GError **error);
