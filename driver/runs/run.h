/* Runs the user's command on a variant, away from the user's files. */
#pragma once

#include "support/base.h"

typedef struct {
  const char *command;  /* a shell command line, run in `root` */
  const char *root;     /* what the command writes, here or elsewhere, stays private to the run */
  const char *scratch;  /* the runner's own, kept as long as stored runs; it may be below `root` */
  const char *input;    /* the file that every run gets as stdin, or NULL for none */
  const char *launcher; /* such as "mpirun -n 4" or "srun -n 4", or NULL */
} RunSetup;

typedef struct Runner Runner;

Runner *runner_new(const RunSetup *setup, GError **error);
/* Like `model`, with `other` in place of the first `part` of its command. */
Runner *runner_with(const Runner *model, const char *part, const char *other, GError **error);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

const char *runner_command(const Runner *runner);

/* A digest that stays the same while the command, its stdin, its environment and every file that
 * its runs have read do: with it, a stored run stands for a new one. */
char *runner_input_digest(Runner *runner);

typedef struct {
  GHashTable *replacements; /* absolute path of a product (it need not exist) -> its variant */
  char *const *environment; /* NAME=VALUE additions, or NULL */
  double timeout;           /* seconds, not counting a launcher's queue; 0 for none */
} RunRequest;

#define RUN_OUTSIDE_FOLDER "(outside)"

/* Runs once and fills the existing, empty folder `result` with
 *   stdout, stderr
 *   status.json  see status.h
 *   values/      the runtime's BMOA_OUTPUT_DIR
 *   files/       what the run wrote, by its path below the root, or by its absolute path below
 *                RUN_OUTSIDE_FOLDER; a link, an empty folder or a removal is a file that says so
 * Too much output ends a run as a timeout. Of a run that timed out, only
 * the first 64 KiB of each file are kept.
 * A crash or a timeout is a result. A lost or cancelled job is an error, and so are a run that
 * cannot be isolated and ERROR_DISK_FULL. No process outlives the call, or the driver. Safe to call
 * from several threads. */
bool runner_run(Runner *runner, const RunRequest *request, const char *result, GError **error);

/* The absolute paths of the files whose contents the runs behind runner_input_digest have read. */
GStrv runner_files_read(Runner *runner);
