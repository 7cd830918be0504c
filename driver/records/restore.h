/* A result folder's restore.policy. */
#pragma once

#include "capture/build.h"
#include "records/results.h"

char *restore_policy_path(const Results *results);

/* Writes `policy`, or removes the file if that is NULL. If `build` itself applies the file, its
 * entries are part of the candidate, and so they stay. The record of the `program` gets the file's
 * digest, or null. */
bool restore_policy_write(const Results *results, const Build *build, const char *policy,
                          json_t *program, GError **error);

/* Whether the file in the result folder `directory` is the one that its records were written with.
 */
bool restore_policy_check(const char *directory, const json_t *records, GError **error);
