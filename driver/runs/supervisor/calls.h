/* Stops the run at the system calls that have rules, and applies those. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* For this process and its descendants. */
bool calls_install_filter(void);
/* Lets the thread go on afterwards. `message` is that of its seccomp event. */
void calls_handle(pid_t thread, unsigned long message);
