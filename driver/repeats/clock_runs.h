/* Runs a program again with another clock (see runtime/observe/clock.h). */
#pragma once

#include "variants/engine.h"

/* Odd repeats have a slow clock, unless the program then ends otherwise than in `first`. */
Trial *repeat_with_any_clock(const Trial *first, unsigned repeat, GError **error);

/* Whether `repeat` shows that no process reads a clock, so that another would change nothing. */
bool repeat_reads_no_clock(const Trial *repeat);

/* It may end early, as a time limit of its own runs out. */
Trial *repeat_with_jumping_clock(const Trial *first, GError **error);
