/* The processes below the supervisor. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Adopts orphans and holds back the signals that children_await looks for. With `follow_parent`,
 * the death of the parent counts as a request to stop. */
void children_prepare(bool follow_parent);

/* Starts a shell command in a process group of its own, writing to the task's stdout and stderr. */
pid_t children_start(const char *command, const char *directory, const char *input, bool traced);

typedef enum { AWAIT_ENDED, AWAIT_TICK, AWAIT_STOP_REQUEST } Awaited;

enum { ALL_CHILDREN = -1 };

/* Serves traced processes until `child` ends, with `status`, or for about `seconds`. */
Awaited children_await(pid_t child, double seconds, int *status);

/* Kills every descendant and waits until all are gone. */
void children_kill(void);
