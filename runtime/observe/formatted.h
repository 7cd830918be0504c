/* Numbers from to_chars, which std::format and std::print use. They are converted before any of
 * their line is written, so each waits to be found in the next text, whose words label it. Callers
 * have entered (see log.h). */
#pragma once

#include "observe/line.h"

/* Remembers that `sample` became `text`. */
void bmoa_formatted_hold(const BmoaSample *sample, const char *text, size_t length);
/* bmoa_line_add_text, which also records this thread's waiting numbers. */
void bmoa_formatted_add_text(BmoaLine *line, const char *text, size_t length);
