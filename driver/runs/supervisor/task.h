/* The one task that this process supervises: its plan, its folder and its report. */
#pragma once

#include "runs/protocol.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <time.h>

typedef char Path[PATH_MAX];

typedef struct {
  const char *folder; /* of the run */
  const char *field[PLAN_FIELD_COUNT];
  char **replacements; /* variant, product, variant, product, ..., NULL */
  char **environment;
  struct timespec written; /* when the driver wrote the plan */
} Plan;

extern Plan plan;
extern Path task_folder;

void plan_read(const char *folder);
/* Whether a launcher starts the tasks. */
bool plan_has_launcher(void);

/* Makes the task's folder. NULL names it after the rank. */
void task_begin(const char *name);
double task_seconds(void);
/* Creates a file in the task's folder, to append to. */
int task_create(const char *name);
void task_report(TaskEnd end, int code, const char *message);

/* Tells the other tasks of the run, on whichever node, that they have nothing to wait for. */
void task_announce_failure(void);
bool task_failure_announced(void);

/* Ends the task's processes, reports and exits. */
_Noreturn void give_up(TaskEnd end, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Gives up with errno's message unless `succeeded`. */
static inline void require(bool succeeded, const char *action, const char *object) {
  if (!succeeded)
    give_up(END_ERROR, "cannot %s %s: %s", action, object, strerror(errno));
}
