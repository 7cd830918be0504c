/* The answer of `bmoa explain`, made from its records alone. */
#pragma once

#include "support/base.h"

/* What `explain --json` prints, or NULL if these are not the records of an explanation. */
json_t *summary_of(const json_t *records);

/* The culprits' records, largest effect first, as a new array. */
json_t *culprit_records(const json_t *records);
