/* The printf family. */
#include "observe/printf_format.h"
#include "observe/wrappers/wrap.h"

#include <stdio.h>

/* Sinks other than streams. A call that only measures its text prints nowhere. */
enum { NOWHERE, TO_STRING, TO_DESCRIPTOR };

static void observe(uintptr_t sink, const char *format, va_list arguments) {
  if (sink == NOWHERE || !format || !bmoa_enter())
    return;
  bmoa_record_printf(sink == TO_STRING ? &(BmoaLine){.is_string = true} : bmoa_line_of(sink),
                     format, arguments);
  bmoa_leave();
}

/* Wraps a function and its va_list twin. `parameters` end with `format`; `names` pass them on. */
#define WRAP_PRINTF(variadic, listed, sink, parameters, names)                                     \
  WRAP(int, listed, LIST parameters, va_list arguments) {                                          \
    observe((uintptr_t)(sink), format, arguments);                                                 \
    return real_##listed(LIST names, arguments);                                                   \
  }                                                                                                \
  WRAP(int, variadic, LIST parameters, ...) {                                                      \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    observe((uintptr_t)(sink), format, arguments);                                                 \
    int result = real_##listed(LIST names, arguments);                                             \
    va_end(arguments);                                                                             \
    return result;                                                                                 \
  }

// clang-format off
WRAP_PRINTF(printf, vprintf, stdout, (const char *format), (format))
WRAP_PRINTF(fprintf, vfprintf, stream, (FILE *stream, const char *format), (stream, format))
WRAP_PRINTF(dprintf, vdprintf, TO_DESCRIPTOR + descriptor,
            (int descriptor, const char *format), (descriptor, format))
WRAP_PRINTF(sprintf, vsprintf, TO_STRING, (char *text, const char *format), (text, format))
WRAP_PRINTF(asprintf, vasprintf, TO_STRING, (char **text, const char *format), (text, format))
WRAP_PRINTF(snprintf, vsnprintf, size ? TO_STRING : NOWHERE,
            (char *text, size_t size, const char *format), (text, size, format))

WRAP_PRINTF(__printf_chk, __vprintf_chk, stdout, (int flag, const char *format), (flag, format))
WRAP_PRINTF(__fprintf_chk, __vfprintf_chk, stream, (FILE *stream, int flag, const char *format),
            (stream, flag, format))
WRAP_PRINTF(__dprintf_chk, __vdprintf_chk, TO_DESCRIPTOR + descriptor,
            (int descriptor, int flag, const char *format), (descriptor, flag, format))
WRAP_PRINTF(__sprintf_chk, __vsprintf_chk, TO_STRING,
            (char *text, int flag, size_t room, const char *format), (text, flag, room, format))
WRAP_PRINTF(__asprintf_chk, __vasprintf_chk, TO_STRING, (char **text, int flag, const char *format),
            (text, flag, format))
WRAP_PRINTF(__snprintf_chk, __vsnprintf_chk, size ? TO_STRING : NOWHERE,
            (char *text, size_t size, int flag, size_t room, const char *format),
            (text, size, flag, room, format))
// clang-format on
