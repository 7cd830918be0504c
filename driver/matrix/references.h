/* The three references of a case: a stable algorithm, a wider type, and MPFR. */
#pragma once

#include "matrix/experiment.h"
#include "reference/ladder.h"

/* Sets one for each ReferenceKind, empty if the case has no such reference. That for MPFR is the
 * whole ladder, whose steps check each other. */
bool case_references(const Experiment *experiment, const Case *which, const GArray *pairs,
                     Comparator *comparator, References *by_kind[REFERENCE_KIND_COUNT],
                     GError **error);
