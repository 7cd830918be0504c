/* Writes what the supervisor is to do into a run's working folder. */
#pragma once

#include "runs/copy.h"

typedef struct {
  const RunSetup *setup;
  const RunRequest *request;
  const char *supervisor;
  const Copy *copy; /* NULL for a traced run */
  guint64 output_limit;
} RunPlan;

bool run_plan_write(const RunPlan *plan, const char *folder, GError **error);
