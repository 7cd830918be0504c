/* Writes what the supervisor is to do into a run's working folder. */
#pragma once

#include "runs/run.h"

typedef struct {
  const RunSetup *setup;
  const RunRequest *request;
  const char *supervisor;
  char *const *pipes; /* or NULL */
  double patience;
  guint64 output_limit;
} RunOrders;

bool run_orders_write(const RunOrders *orders, const char *folder, GError **error);
