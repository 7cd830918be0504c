/* What wrappers of C and C++ streams share. It enters and leaves by itself. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* Data that may be text or binary. `tell` gives the position of `stream` in its file, or -1. */
void bmoa_observe_data(uintptr_t sink, const void *data, size_t size, void *stream,
                       int64_t (*tell)(void *stream));
