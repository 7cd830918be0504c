/* Names a program's results for BMOA, without printing them:
 *
 *   bmoa_output_double("energy", energy);
 *   bmoa_output_doubles("pressure", pressure, cells);
 *
 * There is nothing to link. Outside an analysis these calls do nothing. A name used again adds
 * elements to the same output. Works from C89 and C++98 on. */
#ifndef BMOA_H
#define BMOA_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The runtime's entry point, null where the runtime is absent. `kind` is 'f' for floating point or
 * 'i' for signed integers, and `size` is that of an element. */
void bmoa_output(const char *name, char kind, size_t size, const void *values, size_t count)
    __attribute__((weak, visibility("default")));

#define BMOA_DEFINE_OUTPUT(scalar, array, type, kind)                                              \
  static __inline__ __attribute__((unused)) void array(const char *name, const type *values,       \
                                                       size_t count) {                             \
    if (bmoa_output)                                                                               \
      bmoa_output(name, kind, sizeof(type), values, count);                                        \
  }                                                                                                \
  static __inline__ __attribute__((unused)) void scalar(const char *name, type value) {            \
    array(name, &value, 1);                                                                        \
  }

BMOA_DEFINE_OUTPUT(bmoa_output_float, bmoa_output_floats, float, 'f')
BMOA_DEFINE_OUTPUT(bmoa_output_double, bmoa_output_doubles, double, 'f')
BMOA_DEFINE_OUTPUT(bmoa_output_long_double, bmoa_output_long_doubles, long double, 'f')
BMOA_DEFINE_OUTPUT(bmoa_output_int, bmoa_output_ints, int, 'i')
BMOA_DEFINE_OUTPUT(bmoa_output_long, bmoa_output_longs, long, 'i')
#undef BMOA_DEFINE_OUTPUT

#ifdef __cplusplus
}
#endif

#endif
