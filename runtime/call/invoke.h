/* Calls the function on one input, and survives whatever it does. */
#pragma once

#include "call/order.h"

/* Handles faults from now on, and gives up all system calls that it does not need for that. */
bool invoke_prepare(void);

/* The result and the stores are then in memory. `*steps` is the limit, and becomes the number used.
 */
CallEnd invoke(const Input *input, unsigned most_pages, int64_t *steps);
/* Ends the call that is under way. */
_Noreturn void invoke_stop(CallEnd end);
