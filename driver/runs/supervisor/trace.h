/* Follows the command and all its descendants with ptrace. They die if the supervisor does. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* In the supervisor, and after that in the child. */
void trace_attach(pid_t child);
bool trace_self(void);

/* Handles a stop that waitpid reported, and lets the thread go on. Returns false, with its final
 * `status`, for a rank that is about to fail: that is held with its connections still open, since
 * a launcher that sees them close may kill every rank before any has reported. */
bool trace_serve(pid_t thread, int *status);
/* For any process, traced or not. */
void trace_kill(pid_t thread);

/* Whether no thread computes or waits for a disk. If so, `count` is how many there are. */
bool trace_all_asleep(size_t *count);

/* False if the child could not install its filter. */
bool trace_began(void);
/* Whether a process outside the run asked one of the run's to terminate. */
bool trace_saw_cancellation(void);
