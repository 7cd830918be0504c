/* Records the numbers of a printf call. Callers have entered (see log.h). */
#pragma once

#include "observe/line.h"

#include <stdarg.h>

/* Leaves `arguments` as they are. */
void bmoa_record_printf(BmoaLine *line, const char *format, va_list arguments);
