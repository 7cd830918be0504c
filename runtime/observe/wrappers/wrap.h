/* Declares wrappers for the linker's --wrap. The archive's files are linked on demand, so each
 * holds wrappers of one library only. */
#pragma once

#include "observe/log.h"

#ifdef BMOA_LIBRARIES_ARE_OPTIONAL
#define LIBRARY_FUNCTION __attribute__((weak))
#else
#define LIBRARY_FUNCTION
#endif

/* Takes the parentheses off a list that was passed as one macro argument. */
#define LIST(...) __VA_ARGS__

static inline void end_unobserved(const bool *entered) {
  if (*entered)
    bmoa_leave_with_errno();
}

/* Until the block is left, also by an exception, calls that the real function makes pass through.
 */
#define UNOBSERVED_FROM_HERE                                                                       \
  __attribute__((cleanup(end_unobserved), unused)) bool entered = bmoa_enter()

/* WRAP(int, puts, const char *text) { ... return real_puts(text); }
 * A wrapper is weak, so that a program's own --wrap of the same function wins. */
#define WRAP(result, symbol, ...) WRAP_AS(result, symbol, #symbol, __VA_ARGS__)

#ifndef BMOA_PRELOAD
/* The same for a symbol, given as a string, that is no good as a name. */
#define WRAP_AS(result, name, symbol, ...)                                                         \
  LIBRARY_FUNCTION result real_##name(__VA_ARGS__) __asm__("__real_" symbol);                      \
  __attribute__((weak, visibility("hidden"))) result wrap_##name(__VA_ARGS__) __asm__(             \
      "__wrap_" symbol);                                                                           \
  result wrap_##name(__VA_ARGS__)

/* Replaces a libc function whose name programs also use for their own functions and variables, such
 * as `time`. --wrap would redirect those; a definition in an archive is linked only in their
 * absence. */
#define STAND_IN __attribute__((weak, visibility("hidden")))

/* The real function, in files that are also built to be preloaded. */
#define NEXT(name) real_##name

#else
#include <dlfcn.h>

#define STAND_IN __attribute__((visibility("default")))
#define WRAP_AS(result, name, symbol, ...)                                                         \
  __attribute__((unused)) static void *_Atomic next_##name;                                        \
  STAND_IN result wrap_##name(__VA_ARGS__) __asm__(symbol);                                        \
  result wrap_##name(__VA_ARGS__)
#define NEXT(name) (__extension__(__typeof__(&wrap_##name)) find_next(&next_##name, #name))

/* Condition variables have an older version too, which dlsym may prefer. */
static inline void *find_next(void *_Atomic *known, const char *name) {
  if (!*known) {
    void *newer = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    *known = newer ? newer : dlsym(RTLD_NEXT, name);
  }
  return *known;
}
#endif
