/* Runs the user's command on a variant, away from the user's files. */
#pragma once

#include "support/base.h"

typedef struct {
  const char *command;  /* a shell command line, run in `root` */
  const char *root;     /* what the command writes below here stays private to the run */
  const char *scratch;  /* a folder of ours for the runner's own use; it may be below `root` */
  const char *input;    /* the file that every run gets as stdin, or NULL for none */
  const char *launcher; /* such as "mpirun -n 4" or "srun -n 4", or NULL */
} RunSetup;

typedef struct Runner Runner;

Runner *runner_new(const RunSetup *setup, GError **error);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

/* A digest of the command, its stdin, the environment that it gets and the files that it may
 * read, leaving out `products` (absolute paths): with it, a stored run stands for a new one. */
char *runner_input_digest(Runner *runner, char *const *products, GError **error);

typedef struct {
  GHashTable *replacements; /* absolute path of a product (it need not exist) -> its variant */
  char *const *environment; /* NAME=VALUE additions, or NULL */
  double timeout;           /* seconds */
} RunRequest;

/* Runs once and fills the existing, empty folder `result` with
 *   stdout, stderr
 *   status.json  {"end": "exit" | "signal" | "timeout", "code": N, "seconds": S, "cpu_seconds": S}
 *   values/      the runtime's BMOA_OUTPUT_DIR
 *   files/       what the run wrote, by its path below the root
 * A crash or a timeout is a result. A lost or cancelled job is an error. No process outlives the
 * call, or the driver. Safe to call from several threads. */
bool runner_run(Runner *runner, const RunRequest *request, const char *result, GError **error);
