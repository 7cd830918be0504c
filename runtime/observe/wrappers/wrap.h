/* Declares wrappers for the linker's --wrap. The archive's files are linked on demand, so each
 * holds wrappers of one library only. */
#pragma once

#include "observe/log.h"

/* WRAP(int, puts, const char *text) { ... return real_puts(text); }
 * A wrapper is weak, so that a program's own --wrap of the same function wins. */
#define WRAP(result, symbol, ...) WRAP_AS(result, symbol, #symbol, __VA_ARGS__)

/* The same for a symbol, given as a string, that is no good as a name. */
#define WRAP_AS(result, name, symbol, ...)                                                         \
  result real_##name(__VA_ARGS__) __asm__("__real_" symbol);                                       \
  __attribute__((weak, visibility("hidden"))) result wrap_##name(__VA_ARGS__) __asm__(             \
      "__wrap_" symbol);                                                                           \
  result wrap_##name(__VA_ARGS__)

/* Replaces a libc function whose name programs also use for their own functions and variables, such
 * as `time`. --wrap would redirect those; a definition in an archive is linked only in their
 * absence. */
#define STAND_IN __attribute__((weak, visibility("hidden")))
