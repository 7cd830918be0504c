/* The frames of the calls in progress. */
#pragma once

#include "abi/shadow.h"

/* Where the shadow of an argument of the output call in progress is, or NULL. */
const void *calls_next_argument(BmoaType type, const void *native);
