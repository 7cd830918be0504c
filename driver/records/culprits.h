/* The order of culprits in an answer. */
#pragma once

#include "support/base.h"

/* The culprits' records, largest effect first, as a new array. */
json_t *culprit_records(const json_t *records);
/* Borrowed, or NULL. */
const json_t *culprit_worst_output(const json_t *record);
