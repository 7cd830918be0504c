/* What the driver and bmoa-run, the supervisor of each run, agree on. */
#pragma once

/* A run's working folder holds these. */
#define RUN_PLAN "plan"       /* what to run: PlanField strings, each ended by a NUL */
#define RUN_TASKS "tasks"     /* a folder for each task (rank), in an order that sorts by rank */
#define RUN_PRIVATE "private" /* the files that the run changed, below their absolute paths */
#define RUN_VALUES "values"
#define RUN_LAUNCHER "launcher" /* like a task's folder, for the launcher */

/* A task's folder holds stdout, stderr and these. */
#define TASK_REPORT "report" /* "END CODE SECONDS CPU_SECONDS MESSAGE"; missing if it was lost */
#define TASK_INPUTS "inputs" /* an InputKind, a path and a NUL for each file that it looked at */
#define TASK_VARIANTS "variants" /* where it put each variant, and a NUL */

typedef enum { INPUT_CONTENTS = 'c', INPUT_STATUS = 's', INPUT_LISTING = 'l' } InputKind;

/* After these come pairs: a variant and the product that it stands for, then an empty string; then
 * NAME=VALUE strings to the end. */
typedef enum {
  PLAN_COMMAND,
  PLAN_LAUNCHER, /* a shell command that starts `bmoa-run task` for each rank, or empty */
  PLAN_ROOT,
  PLAN_COPY,         /* a copy of the root to run in, untraced, or empty */
  PLAN_LIBRARY_PATH, /* the folders of the variant libraries in that copy */
  PLAN_STDIN,
  PLAN_TIMEOUT,
  PLAN_OUTPUT_LIMIT, /* bytes */
  PLAN_FIELD_COUNT
} PlanField;

/* How a task ended. Where the tasks of a run differ, the latest of this list counts. */
typedef enum {
  END_FOLLOWER, /* stopped because another task had failed */
  END_EXIT,
  END_SIGNAL,
  END_TIMEOUT,
  END_RUNAWAY,     /* passed the output limit */
  END_STOPPED,     /* from outside */
  END_UNTRACEABLE, /* it can only run in a copy */
  END_ERROR
} TaskEnd;
