/* What the driver and bmoa-run, the supervisor of each run, agree on. */
#pragma once

/* A run's working folder holds these. */
#define RUN_ORDERS "orders"   /* what to run: OrderField strings, each ended by a NUL */
#define RUN_TASKS "tasks"     /* a folder for each task (rank), in an order that sorts by rank */
#define RUN_PRIVATE "private" /* the files that the run changed, below their absolute paths */
#define RUN_CLAIMS "claims"   /* likewise, an empty file for each name that it changed or removed */
#define RUN_VALUES "values"
#define RUN_LAUNCHER "launcher" /* like a task's folder, for the launcher */

/* A task's folder holds stdout, stderr and these. */
#define TASK_REPORT                                                                                \
  "report" /* a TaskReport's fields, with blanks between; missing if it was lost */
#define TASK_INPUTS "inputs" /* an InputKind, a path and a NUL for each file that it looked at */
#define TASK_VARIANTS "variants"     /* where it put each variant, and a NUL */
#define TASK_NODE_FILES "node-files" /* like RUN_PRIVATE, for what its node had in /dev/shm */

typedef enum { INPUT_CONTENTS = 'c', INPUT_STATUS = 's', INPUT_LISTING = 'l' } InputKind;

/* After these come three lists, each ended by an empty string: pairs of a variant and the product
 * that it stands for; the user's named pipes that the run may write to; and NAME=VALUE strings. */
typedef enum {
  ORDER_COMMAND,
  ORDER_LAUNCHER, /* a shell command that starts `bmoa-run task` for each rank, or empty */
  ORDER_ROOT,
  ORDER_STDIN,
  ORDER_TIMEOUT,
  ORDER_PATIENCE,     /* seconds that the processes which outlive the command may sleep */
  ORDER_OUTPUT_LIMIT, /* bytes */
  ORDER_DRIVER,       /* its process id */
  ORDER_FIELD_COUNT
} OrderField;

/* How a task ended. Where the tasks of a run differ, the latest of this list counts. */
typedef enum {
  END_FOLLOWER, /* stopped because another task had failed */
  END_EXIT,
  END_SIGNAL,
  END_TIMEOUT,
  END_RUNAWAY,    /* passed the output limit */
  END_STOPPED,    /* from outside */
  END_NEEDS_PIPE, /* the message is the path of a named pipe that the orders must list */
  END_ERROR,
  END_DISK_FULL
} TaskEnd;

/* How long the processes that outlived the command slept, in seconds. */
typedef struct {
  double useful;  /* before one of them ended or wrote its last */
  double in_vain; /* after that, until they were killed as daemons */
} Sleep;

typedef struct {
  TaskEnd end;
  int code;
  double seconds, cpu_seconds;
  Sleep sleep;
  char *message;
} TaskReport;

/* The exit status of a supervisor that has no room for its report. */
enum { EXIT_DISK_FULL = 3 };
