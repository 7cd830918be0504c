/* The system calls that name files, and what the run's view makes of each. */
#pragma once

#include "runs/supervisor/tracee.h"

/* The event message of a stop at a call of another architecture. */
enum { FOREIGN_CALL = 1 };

/* Makes this process and its descendants stop at those calls. */
bool calls_install_filter(void);
void calls_handle(Call *call);
