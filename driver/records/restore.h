/* A result folder's restore.policy. */
#pragma once

#include "capture/build.h"
#include "records/results.h"

char *restore_policy_path(const Results *results);

/* Writes `policy`, or removes the file if that is NULL. If `build` itself applies the file, its
 * entries are part of the candidate, and so they stay. */
bool restore_policy_write(const Results *results, const Build *build, const char *policy,
                          GError **error);
