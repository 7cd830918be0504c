/* Loads the instrumented code of one file. */
#pragma once

#include "call/order.h"

/* Maps a static ELF file, and the state and flags that its code uses. Runs none of it. */
bool image_load(const uint8_t *file);
/* Binds the math library and a few routines that only compute. Calling any other ends the call. */
void image_bind(const CallImport *imports, size_t count);
