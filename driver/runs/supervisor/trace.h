/* Follows the command and all its descendants with ptrace. They die if the supervisor does. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* In the supervisor, and after that in the child. */
void trace_attach(pid_t child);
bool trace_self(void);

/* Handles a stop that waitpid reported, and lets the thread go on. */
void trace_serve(pid_t thread, int status);

/* False if the child could not install its filter. */
bool trace_began(void);
/* Whether a process outside the run asked one of the run's to terminate. */
bool trace_saw_cancellation(void);
