#pragma once

#include "abi/shadow.h"

/* NaN if there is no quick way for this function and these arguments. A function of one argument
 * gets it twice. On x86-64 it needs a processor with FMA. */
BmoaPair elementary_function(BmoaMath function, BmoaPair x, BmoaPair y);
