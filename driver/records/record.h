/* The shape of a record: baseline, mechanism, outcome, numerics, context and evidence. */
#pragma once

#include "support/base.h"

enum { RECORD_SCHEMA = 1 };

/* Appends a record that takes `numerics`, and returns it, borrowed. */
json_t *record_append(json_t *records, const char *baseline, const char *subject,
                      const char *mechanism, const char *outcome, json_t *numerics);

/* Appends a reproducibility record, without evidence. `listed` is a RunGroup's `set_aside`. */
json_t *record_append_repeats(json_t *records, size_t runs, const json_t *listed);
/* Appends a record of another list, under a new id. */
void record_adopt(json_t *records, json_t *record);

/* Each sets a key of one part of a record, and takes `value`. */
void record_set_context(json_t *record, const char *key, json_t *value);
void record_set_evidence(json_t *record, const char *key, json_t *value);

/* Borrowed, or NULL. */
json_t *record_whole_context(const json_t *record);
json_t *record_context(const json_t *record, const char *key);
json_t *record_numerics(const json_t *record, const char *key);
json_t *record_evidence(const json_t *record, const char *key);

bool record_is_about(const json_t *record, const char *subject);
/* Whether its runs differ in a way that the goal is after. */
bool description_misses_goal(const json_t *description);
bool record_deviates(const json_t *record);
/* The records whose context.subject is `subject`, as a new array. */
json_t *records_about(const json_t *records, const char *subject);

/* What a record keeps of comparator_describe's answer: the totals, and beside them the fields of
 * the first deviating output, or else of the first that is listed as equal. */
json_t *record_numerics_of(const json_t *description);
const char *record_outcome_of(const json_t *description);
