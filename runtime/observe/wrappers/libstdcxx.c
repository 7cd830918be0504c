/* GNU's C++ library. Optimized code calls its inner functions, and other code the outer ones. */
#include "observe/wrappers/cxx.h"

#include <string.h>

/* The start of std::ios_base. */
typedef struct {
  void *vtable;
  long precision, width;
  unsigned flags, exceptions, state;
  void *callbacks;
  uintptr_t
      spare_word; /* zero when constructed; the library uses it only after running out of memory */
} IosBase;

typedef struct {
  int64_t offset, state;
} Position;

typedef struct {
  const char *data;
  size_t size;
} String;

LIBRARY_FUNCTION Position libstdcxx_tellp(void *stream) __asm__("_ZNSo5tellpEv");

/* A new stream often has the address of an old one, so each gets a number of its own. */
static uintptr_t sink_of(void *stream) {
  static uintptr_t streams;
  uintptr_t *number = &((IosBase *)ios_base_of(stream))->spare_word;
  if (!__atomic_load_n(number, __ATOMIC_RELAXED))
    __atomic_store_n(number, ~__atomic_fetch_add(&streams, 1, __ATOMIC_RELAXED), __ATOMIC_RELAXED);
  return __atomic_load_n(number, __ATOMIC_RELAXED);
}

static unsigned flags_of(void *stream) {
  return ((IosBase *)ios_base_of(stream))->flags;
}

static int64_t tell(void *stream) {
  return ((IosBase *)ios_base_of(stream))->state ? -1 : libstdcxx_tellp(stream).offset;
}

WRAP_OSTREAM(libstdcxx, "_ZNSo")
WRAP_WIDE_INSERTS(inner_insert_, "_ZNSo9_M_insertI", "EERSoT_")
WRAP_ALL_TO_CHARS(libstdcxx, "_ZSt8to_charsPcS_", "St12chars_format")
WRAP_CLOCK(libstdcxx_steady_clock, "_ZNSt6chrono3_V212steady_clock3nowEv", CLOCK_MONOTONIC, 1)
WRAP_CLOCK(libstdcxx_system_clock, "_ZNSt6chrono3_V212system_clock3nowEv", CLOCK_REALTIME, 1)

/* A future's wait for a date. */
WRAP_AS(bool, futex_wait_until,
        "_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_untilEPjjbNSt6chrono8durationI" INT64
        "St5ratioIL" INT64 "1EL" INT64 "1EEEENS2_I" INT64 "S3_IL" INT64 "1EL" INT64
        "1000000000EEEE",
        void *self, unsigned *word, unsigned value, bool timed, int64_t seconds,
        int64_t nanoseconds) {
  struct timespec end = {seconds, nanoseconds};
  end = *bmoa_clock_real_deadline(&end, &(struct timespec){0});
  return real_futex_wait_until(self, word, value, timed, end.tv_sec, end.tv_nsec);
}

#define WRAP_TEXT(name, symbol, parameters, names, text, length)                                   \
  WRAP_AS(void *, name, symbol, void *stream LIST parameters) {                                    \
    insert_text(stream, text, length);                                                             \
    UNOBSERVED_FROM_HERE;                                                                          \
    return real_##name(stream LIST names);                                                         \
  }

#define WRAP_COMPLEX(letter, type, kind)                                                           \
  WRAP_AS(void *, insert_complex_##letter,                                                         \
          "_ZStlsI" #letter "cSt11char_traitsIcEERSt13basic_ostreamIT0_T1_ES6_RKSt7complexIT_E",   \
          void *stream, const type *parts) {                                                       \
    if (bmoa_enter()) {                                                                            \
      insert_sample(stream, bmoa_sample_memory(kind, &parts[0]));                                  \
      insert_sample(stream, bmoa_sample_memory(kind, &parts[1]));                                  \
      bmoa_leave();                                                                                \
    }                                                                                              \
    UNOBSERVED_FROM_HERE;                                                                          \
    return real_insert_complex_##letter(stream, parts);                                            \
  }

// clang-format off
WRAP_TEXT(insert_characters,
          "_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_" STREAMSIZE,
          (, const char *text, long length), (, text, length), text, (size_t)length)
WRAP_TEXT(insert_text, "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc",
          (, const char *text), (, text), text ? text : "", text ? strlen(text) : 0)
WRAP_TEXT(insert_character, "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_c",
          (, char character), (, character), &character, 1)
WRAP_TEXT(insert_string,
          "_ZStlsIcSt11char_traitsIcESaIcEERSt13basic_ostreamIT_T0_ES7_"
          "RKNSt7__cxx1112basic_stringIS4_S5_T1_EE",
          (, const String *string), (, string), string->data, string->size)
WRAP_TEXT(end_line, "_ZSt4endlIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_", (), (), "\n", 1)

WRAP_COMPLEX(f, float, BMOA_TYPE_FLOAT)
WRAP_COMPLEX(d, double, BMOA_TYPE_DOUBLE)
WRAP_COMPLEX(e, long double, BMOA_TYPE_LONG_DOUBLE)
// clang-format on
