/* Wrappers that the two C++ libraries need alike. The including file defines
 *   uintptr_t sink_of(void *stream)    the stream, for bmoa_line_of
 *   unsigned flags_of(void *stream)    its fmtflags
 *   int64_t tell(void *stream)         its tellp() */
#pragma once

#include "observe/clock.h"
#include "observe/formatted.h"
#include "observe/wrappers/streams.h"
#include "observe/wrappers/wrap.h"

/* How std::streamsize and int64_t are mangled. */
#ifdef __LP64__
#define STREAMSIZE "l"
#define INT64 "l"
#else
#define STREAMSIZE "i"
#define INT64 "x"
#endif

#include <string.h>

static uintptr_t sink_of(void *stream);
static unsigned flags_of(void *stream);
static int64_t tell(void *stream);

/* The ios_base of an ostream is a virtual base, which the Itanium ABI finds through the vtable. */
static inline char *ios_base_of(void *stream) {
  return (char *)stream + (*(const ptrdiff_t **)stream)[-3];
}

/* The same table points at the name of the stream's class, unless that was built without RTTI. */
static inline bool is_string_stream(void *stream) {
  const char *const *type = (*(const char *const *const **)stream)[-1];
  return type && strstr(type[1], "stringstream");
}

static inline void insert_sample(void *stream, BmoaSample sample) {
  enum { HEX_OR_OCTAL = 0x48 };
  BmoaSite site = {.format = "<<",
                   .bit_pattern = bmoa_is_integer(sample.type) && flags_of(stream) & HEX_OR_OCTAL,
                   .into_string = bmoa_is_integer(sample.type) && is_string_stream(stream)};
  bmoa_line_add_value(bmoa_line_of(sink_of(stream)), site, &sample);
}

static inline void insert_text(void *stream, const char *text, size_t length) {
  if (!bmoa_enter())
    return;
  bmoa_formatted_add_text(bmoa_line_of(sink_of(stream)), text, length);
  bmoa_leave();
}

#define WRAP_INSERT(name, symbol, type, sample)                                                    \
  WRAP_AS(void *, name, symbol, void *stream, type value) {                                        \
    if (bmoa_enter()) {                                                                            \
      insert_sample(stream, sample);                                                               \
      bmoa_leave();                                                                                \
    }                                                                                              \
    UNOBSERVED_FROM_HERE;                                                                          \
    return real_##name(stream, value);                                                             \
  }

#define WRAP_INSERT_REAL(name, symbol, type, kind)                                                 \
  WRAP_INSERT(name, symbol, type, bmoa_sample_argument(kind, &value))
#define WRAP_INSERT_INTEGER(name, symbol, type, kind)                                              \
  WRAP_INSERT(name, symbol, type, bmoa_sample_integer(kind, (uint64_t)value))

/* The overloads for 64-bit integers, double and long double: `before` LETTER `after`. */
#define WRAP_WIDE_INSERTS(name, before, after)                                                     \
  WRAP_INSERT_REAL(name##d, before "d" after, double, BMOA_TYPE_DOUBLE)                            \
  WRAP_INSERT_REAL(name##e, before "e" after, long double, BMOA_TYPE_LONG_DOUBLE)                  \
  WRAP_INSERT_INTEGER(name##l, before "l" after, long, BMOA_TYPE_SIGNED)                           \
  WRAP_INSERT_INTEGER(name##x, before "x" after, long long, BMOA_TYPE_SIGNED)                      \
  WRAP_INSERT_INTEGER(name##m, before "m" after, unsigned long, BMOA_TYPE_UNSIGNED)                \
  WRAP_INSERT_INTEGER(name##y, before "y" after, unsigned long long, BMOA_TYPE_UNSIGNED)

/* The members of the class whose mangled name is `ostream`. */
#define WRAP_OSTREAM(library, ostream)                                                             \
  WRAP_WIDE_INSERTS(library##_insert_, ostream "lsE", "")                                          \
  WRAP_INSERT_REAL(library##_insert_f, ostream "lsEf", float, BMOA_TYPE_FLOAT)                     \
  WRAP_INSERT_INTEGER(library##_insert_s, ostream "lsEs", short, BMOA_TYPE_SIGNED)                 \
  WRAP_INSERT_INTEGER(library##_insert_i, ostream "lsEi", int, BMOA_TYPE_SIGNED)                   \
  WRAP_INSERT_INTEGER(library##_insert_t, ostream "lsEt", unsigned short, BMOA_TYPE_UNSIGNED)      \
  WRAP_INSERT_INTEGER(library##_insert_j, ostream "lsEj", unsigned, BMOA_TYPE_UNSIGNED)            \
  WRAP_AS(void *, library##_put, ostream "3putEc", void *stream, char character) {                 \
    insert_text(stream, &character, 1);                                                            \
    UNOBSERVED_FROM_HERE;                                                                          \
    return real_##library##_put(stream, character);                                                \
  }                                                                                                \
  WRAP_AS(void *, library##_write, ostream "5writeEPKc" STREAMSIZE, void *stream,                  \
          const char *data, long size) {                                                           \
    if (size > 0)                                                                                  \
      bmoa_observe_data(sink_of(stream), data, (size_t)size, stream, tell);                        \
    UNOBSERVED_FROM_HERE;                                                                          \
    return real_##library##_write(stream, data, size);                                             \
  }

typedef struct {
  char *end;
  int error;
} CharsResult;

/* A call that fails is tried again with more room, so only success counts. */
#define WRAP_TO_CHARS(name, symbol, type, kind, parameters, names)                                 \
  WRAP_AS(CharsResult, name, symbol, char *first, char *last, type value LIST parameters) {        \
    if (!bmoa_enter())                                                                             \
      return real_##name(first, last, value LIST names);                                           \
    BmoaSample sample = bmoa_sample_argument(kind, &value);                                        \
    CharsResult result = real_##name(first, last, value LIST names);                               \
    if (!result.error)                                                                             \
      bmoa_formatted_hold(&sample, first, (size_t)(result.end - first));                           \
    bmoa_leave();                                                                                  \
    return result;                                                                                 \
  }

#define WRAP_TO_CHARS_OF(name, symbol, format_name, type, kind)                                    \
  WRAP_TO_CHARS(name, symbol, type, kind, (), ())                                                  \
  WRAP_TO_CHARS(name##_format, symbol format_name, type, kind, (, int format), (, format))         \
  WRAP_TO_CHARS(name##_precision, symbol format_name "i", type, kind,                              \
                (, int format, int precision), (, format, precision))

#define WRAP_ALL_TO_CHARS(library, symbol, format_name)                                            \
  WRAP_TO_CHARS_OF(library##_chars_f, symbol "f", format_name, float, BMOA_TYPE_FLOAT)             \
  WRAP_TO_CHARS_OF(library##_chars_d, symbol "d", format_name, double, BMOA_TYPE_DOUBLE)           \
  WRAP_TO_CHARS_OF(library##_chars_e, symbol "e", format_name, long double, BMOA_TYPE_LONG_DOUBLE)

/* On i386, a struct is returned otherwise than its one member. */
typedef struct {
  int64_t ticks;
} TimePoint;

/* The library's own call of clock_gettime would not be wrapped. */
#define WRAP_CLOCK(name, symbol, id, nanoseconds_per_tick)                                         \
  WRAP_AS(TimePoint, name, symbol, void) {                                                         \
    struct timespec now;                                                                           \
    clock_gettime(id, &now);                                                                       \
    return (TimePoint){(now.tv_sec * BMOA_NANOSECONDS + now.tv_nsec) / (nanoseconds_per_tick)};    \
  }
