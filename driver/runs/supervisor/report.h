/* The one task that this process supervises: its folder, its clock and its report. */
#pragma once

#include "runs/protocol.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef char Path[PATH_MAX];

extern Path task_folder;

/* Makes the task's folder in the run's. A NULL `name` stands for the rank. */
void task_begin(const char *run_folder, const char *name);
double task_seconds(void);
/* Creates a file in the task's folder, to append to. */
int task_create(const char *name);
/* Adds the times. A later report replaces an earlier one. */
void task_report(TaskReport report);

/* Tells the other tasks of the run, on whichever node, that they have nothing to wait for. */
void task_announce_failure(void);
bool task_failure_announced(void);

/* Reports and exits. */
_Noreturn void give_up(TaskEnd end, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool is_disk_full(void) {
  return errno == ENOSPC || errno == EDQUOT;
}

/* Gives up with errno's message unless `succeeded`. */
static inline void require(bool succeeded, const char *action, const char *object) {
  if (!succeeded)
    give_up(is_disk_full() ? END_DISK_FULL : END_ERROR, "cannot %s %s: %s", action, object,
            strerror(errno));
}
