/* Arrays that flang's runtime moves or reads through descriptors. */
#include "shadow/shadow.h"

typedef struct {
  int64_t lower_bound, extent, byte_stride;
} Dimension;

/* CFI_cdesc_t as flang lays it out. */
typedef struct {
  char *base;
  size_t element_size;
  int version;
  unsigned char rank;
  signed char type;
  unsigned char attribute, extra;
  Dimension dimensions[];
} Descriptor;

static size_t count_of(const Descriptor *array) {
  size_t count = array && array->base;
  for (unsigned i = 0; count && i < array->rank; i++)
    count *= array->dimensions[i].extent > 0 ? array->dimensions[i].extent : 0;
  return count;
}

/* A scalar stands for every element. */
static char *element_of(const Descriptor *array, size_t index) {
  char *element = array->base;
  for (unsigned i = 0; i < array->rank; i++) {
    const Dimension *dimension = &array->dimensions[i];
    element += (int64_t)(index % dimension->extent) * dimension->byte_stride;
    index /= dimension->extent;
  }
  return element;
}

void bmoa_fortran_copy(const void *to, const void *from) {
  const Descriptor *target = to;
  if (!count_of(from) || target->element_size != ((const Descriptor *)from)->element_size)
    return;
  for (size_t i = 0, count = count_of(to); i < count; i++)
    bmoa_copy(element_of(to, i), element_of(from, i), target->element_size);
}

void bmoa_fortran_clear(const void *array) {
  for (size_t i = 0, count = count_of(array); i < count; i++)
    bmoa_clear(element_of(array, i), ((const Descriptor *)array)->element_size);
}

void bmoa_fortran_escape(BmoaSite *site, const void *array) {
  for (size_t i = 0, count = count_of(array); i < count; i++)
    if (shadow_any_inexact(element_of(array, i), ((const Descriptor *)array)->element_size)) {
      bmoa_unhandled(site, true);
      return;
    }
}
