/* The answer of `bmoa explain`, made from its records alone. */
#pragma once

#include "records/culprits.h"

/* What `explain --json` prints, or NULL if these are not the records of an explanation. */
json_t *summary_of(const json_t *records);
