/* The calls that start programs, and those that would take a process out of the run's view. */
#pragma once

#include "runs/supervisor/use.h"

/* The arguments follow `path`. */
void program_execute(Use *use);

void program_refuse_debugger(Use *use);
void program_refuse_container(Use *use);
/* The call does nothing and succeeds. */
void program_ignore(Use *use);
/* `path` is the position of the new limit. */
void program_keep_limit(Use *use);
