/* Values that have a name of their own: from bmoa.h, and from functions that the user names. */
#include "bmoa.h"

#include "observe/log.h"
#include "observe/series.h"

#include <stdio.h>

enum { LONGEST_NAME = 512 };

static BmoaType type_of(char kind, size_t size) {
  if (kind == 'i')
    return BMOA_TYPE_SIGNED;
  if (size == sizeof(float))
    return BMOA_TYPE_FLOAT;
  return size == sizeof(double) ? BMOA_TYPE_DOUBLE : BMOA_TYPE_LONG_DOUBLE;
}

/* The name is the format too, so that values are never paired with those of another name. */
static void record(const char *name, BmoaType type, const void *values, size_t size, size_t count) {
  bmoa_series_append_array(&(BmoaSite){.label = name, .format = name}, type, values, size, count);
}

void bmoa_output(const char *name, char kind, size_t size, const void *values, size_t count) {
  if (!bmoa_enter())
    return;
  record(name ? name : "", type_of(kind, size), values, size, count);
  bmoa_leave();
}

void bmoa_observe_return(const char *function, BmoaType type, const void *value) {
  if (!bmoa_enter())
    return;
  char name[LONGEST_NAME];
  (void)snprintf(name, sizeof name, "%s()", function);
  record(name, type, value, bmoa_type_size(type), 1);
  bmoa_leave();
}
