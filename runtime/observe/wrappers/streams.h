/* What wrappers of C and C++ streams share. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* These two enter and leave by themselves. */
void bmoa_observe_text(uintptr_t sink, const char *text, size_t length);
/* Data that may be text or binary. `tell` gives the position of `stream` in its file, or -1. */
void bmoa_observe_data(uintptr_t sink, const void *data, size_t size, void *stream,
                       int64_t (*tell)(void *stream));
void bmoa_observe_fwrite(const void *data, size_t size, FILE *stream);
