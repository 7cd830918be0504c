/* LLVM's C++ library. It inserts text inline, so labels come from elsewhere: what a buffered
 * stream's put area gained while a sentry lived, and what std::cout passes to fwrite. */
#include "observe/wrappers/cxx.h"

#include <string.h>

#define OSTREAM "_ZNSt3__113basic_ostreamIcNS_11char_traitsIcEEE"

typedef struct {
  void *const *vtable;
  void *locale;
  char *get_area[3];
  char *start, *next, *end;
} StreamBuffer;

/* The start of std::ios_base. */
typedef struct {
  void *vtable;
  unsigned flags;
  long precision, width;
  unsigned state, exceptions;
  StreamBuffer *buffer;
} IosBase;

typedef struct {
  int64_t state, offset;
} Position;

typedef struct {
  bool is_good;
  void *stream;
} Sentry;

LIBRARY_FUNCTION Position libcxx_tellp(void *stream) __asm__(OSTREAM "5tellpEv");
extern __attribute__((weak)) char libcxx_cout[] __asm__("_ZNSt3__14coutE");
extern __attribute__((weak)) char libcxx_cerr[] __asm__("_ZNSt3__14cerrE");
extern __attribute__((weak)) char libcxx_clog[] __asm__("_ZNSt3__14clogE");

static _Thread_local struct {
  const Sentry *sentry;
  size_t offset; /* in the put area, which may move */
} watched;

static uintptr_t sink_of(void *stream) {
  if (stream == libcxx_cout)
    return (uintptr_t)stdout;
  if (stream == libcxx_cerr || stream == libcxx_clog)
    return (uintptr_t)stderr;
  return (uintptr_t)ios_base_of(stream);
}

static unsigned flags_of(void *stream) {
  return ((IosBase *)ios_base_of(stream))->flags;
}

static int64_t tell(void *stream) {
  return ((IosBase *)ios_base_of(stream))->state ? -1 : libcxx_tellp(stream).offset;
}

WRAP_OSTREAM(libcxx, OSTREAM)
WRAP_ALL_TO_CHARS(libcxx, "_ZNSt3__18to_charsEPcS0_", "NS_12chars_formatE")
WRAP_CLOCK(libcxx_steady_clock, "_ZNSt3__16chrono12steady_clock3nowEv", CLOCK_MONOTONIC, 1)
WRAP_CLOCK(libcxx_system_clock, "_ZNSt3__16chrono12system_clock3nowEv", CLOCK_REALTIME, 1000)

/* A condition variable's wait for a date. */
WRAP_AS(void, timed_wait,
        "_ZNSt3__118condition_variable15__do_timed_waitERNS_11unique_lockINS_5mutexEEENS_6chrono10"
        "time_pointINS5_12system_clockENS5_8durationIxNS_5ratioIL" INT64 "1EL" INT64
        "1000000000EEEEEEE",
        void *condition, void *lock, int64_t moment) {
  struct timespec end = {moment / BMOA_NANOSECONDS, moment % BMOA_NANOSECONDS};
  end = *bmoa_clock_real_deadline(&end, &(struct timespec){0});
  real_timed_wait(condition, lock, end.tv_sec * BMOA_NANOSECONDS + end.tv_nsec);
}

/* std::string has a destructor, so it is returned through memory, as this is. Its first bit says
 * whether the text is elsewhere. */
typedef union {
  struct {
    size_t capacity, size;
    const char *text;
  } large;
  struct {
    unsigned char twice_size;
    char text[23];
  } small;
} String;

/* The library formats these with a snprintf of its own. */
#define WRAP_TO_STRING(letter, type, kind)                                                         \
  WRAP_AS(String, to_string_##letter, "_ZNSt3__19to_stringE" #letter, type value) {                \
    if (!bmoa_enter())                                                                             \
      return real_to_string_##letter(value);                                                       \
    BmoaSample sample = bmoa_sample_argument(kind, &value);                                        \
    String string = real_to_string_##letter(value);                                                \
    const char *text = string.small.twice_size & 1 ? string.large.text : string.small.text;        \
    bmoa_formatted_hold(&sample, text, strlen(text));                                              \
    bmoa_leave();                                                                                  \
    return string;                                                                                 \
  }

WRAP_TO_STRING(f, float, BMOA_TYPE_FLOAT)
WRAP_TO_STRING(d, double, BMOA_TYPE_DOUBLE)
WRAP_TO_STRING(e, long double, BMOA_TYPE_LONG_DOUBLE)

/* A new stream often has the address of an old one. */
WRAP_AS(void, libcxx_init, "_ZNSt3__18ios_base4initEPv", void *ios_base, void *buffer) {
  bmoa_line_forget((uintptr_t)ios_base);
  real_libcxx_init(ios_base, buffer);
}

static const StreamBuffer *buffer_of(const Sentry *sentry) {
  return sentry->is_good ? ((IosBase *)ios_base_of(sentry->stream))->buffer : NULL;
}

static bool is_file_buffer(const StreamBuffer *buffer) {
  const char *const *type_info = buffer->vtable[-1];
  return type_info && strcmp(type_info[1], "NSt3__113basic_filebufIcNS_11char_traitsIcEEEE") == 0;
}

/* Text that fills a file's buffer leaves it unseen, and a label would depend on where that is. */
static void make_room(const StreamBuffer *buffer) {
  enum { ROOM = 256, OVERFLOW_SLOT = 13 };
  if (buffer->end - buffer->next >= ROOM || !is_file_buffer(buffer) || !bmoa_enter())
    return;
  int (*overflow)(const StreamBuffer *, int);
  memcpy((void *)&overflow, (const void *)&buffer->vtable[OVERFLOW_SLOT], sizeof overflow);
  overflow(buffer, EOF);
  bmoa_leave();
}

WRAP_AS(void, begin_sentry, OSTREAM "6sentryC1ERS3_", Sentry *sentry, void *stream) {
  real_begin_sentry(sentry, stream);
  const StreamBuffer *buffer = buffer_of(sentry);
  if (!buffer)
    return;
  make_room(buffer);
  watched.sentry = sentry;
  watched.offset = (size_t)(buffer->next - buffer->start);
}

WRAP_AS(void, end_sentry, OSTREAM "6sentryD1Ev", Sentry *sentry) {
  const StreamBuffer *buffer = watched.sentry == sentry ? buffer_of(sentry) : NULL;
  size_t filled = buffer ? (size_t)(buffer->next - buffer->start) : 0;
  if (filled > watched.offset)
    insert_text(sentry->stream, buffer->start + watched.offset, filled - watched.offset);
  real_end_sentry(sentry);
}
