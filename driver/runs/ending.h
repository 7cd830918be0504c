/* How a run ended, from the reports of its tasks and its launcher. */
#pragma once

#include "runs/protocol.h"
#include "runs/status.h"

/* The folders of the run's tasks, by rank. */
GStrv run_tasks(const char *folder);

/* Fails if the run has no result: it was lost, cancelled or never started. END_NEEDS_PIPE is left
 * to the caller, who frees `ending->message` in any case. */
bool ending_read(const char *folder, char *const *tasks, const char *launcher, TaskReport *ending,
                 GError **error);

RunStatus ending_status(const TaskReport *ending);
