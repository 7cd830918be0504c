/* How a run ended, as its result folder keeps it. */
#pragma once

#include "support/base.h"

typedef enum { RUN_EXITED, RUN_SIGNALLED, RUN_TIMED_OUT } RunEnd;

typedef struct {
  RunEnd end;
  int code;       /* the exit status or the signal; 0 after a timeout */
  bool flooded;   /* it timed out early, by passing the output limit */
  bool abandoned; /* it left sleeping processes, which were killed */
  double seconds, cpu_seconds;
} RunStatus;

/* `folder`/status.json is
 *   {"end": "exit" | "signal" | "timeout", "code": N, "seconds": S, "cpu_seconds": S}
 * with "limit": "output" if the run flooded, and "abandoned": true if it was. */
bool run_status_write(const RunStatus *status, const char *folder, GError **error);
bool run_status_read(const char *folder, RunStatus *status, GError **error);

/* The signal that ended the program, also if a shell passed it on as an exit status; or 0. */
int run_status_signal(const RunStatus *status);
static inline bool run_status_passes(const RunStatus *status) {
  return status->end == RUN_EXITED && status->code == 0;
}
/* Whether two runs ended alike. */
bool run_status_equal(const RunStatus *a, const RunStatus *b);
/* "exit 3", "signal 11" or "timeout". */
char *run_status_text(const RunStatus *status);
