/* The three references of a case: a stable algorithm, a wider type, and MPFR. */
#pragma once

#include "matrix/bench.h"
#include "reference/ladder.h"

/* Sets one for each ReferenceKind, empty if the case has no such reference. That for MPFR is the
 * whole ladder, whose steps check each other. */
bool case_references(const Bench *bench, const Case *which, const GArray *pairs,
                     Comparator *comparator, References *by_kind[REFERENCE_KIND_COUNT],
                     GError **error);
