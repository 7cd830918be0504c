/* The processes that outlive the command. They may still have results to write, or be daemons. */
#pragma once

#include "runs/protocol.h"

#include <stdbool.h>

/* Once the command has ended. */
void leftovers_begin(void);
/* Looks at what they do. Call it many times a second. True once they have slept away the orders'
 * patience, which only daemons do; the time in which one of them computes does not count. */
bool leftovers_are_daemons(void);
/* Whether they have slept for longer than they have computed. */
bool leftovers_mostly_sleep(void);
Sleep leftovers_sleep(bool are_daemons);
