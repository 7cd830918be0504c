/* Slows the processor's count of cycles in runs with a slow clock, as that is a clock too. The
 * kernel makes `rdtsc` fault, and the supervisor answers it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Called in the command's first process. Acts only in the runs that the driver asks it for. */
void cycles_slow_down(void);
/* For a thread that has stopped with SIGSEGV. False if that has another cause. */
bool cycles_answer(pid_t thread);
