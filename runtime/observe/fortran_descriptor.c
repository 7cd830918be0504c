#include "observe/fortran_descriptor.h"

#include "observe/series.h"

enum { FIRST_INTEGER = 1, LAST_INTEGER = 11, FIRST_REAL = 25, FIRST_COMPLEX = 32, CHARACTER = 40 };

BmoaElementKind bmoa_descriptor_kind(const BmoaDescriptor *descriptor) {
  /* The second is bfloat16. */
  static const BmoaType reals[FIRST_COMPLEX - FIRST_REAL] = {
      BMOA_TYPE_HALF, BMOA_TYPE_NONE,        BMOA_TYPE_FLOAT, BMOA_TYPE_DOUBLE,
      BMOA_TYPE_X87,  BMOA_TYPE_LONG_DOUBLE, BMOA_TYPE_QUAD};
  enum { REALS = sizeof reals / sizeof *reals };
  int code = (uint8_t)descriptor->type;
  size_t size = descriptor->element_size;
  if (code >= FIRST_INTEGER && code <= LAST_INTEGER && size <= sizeof(int64_t))
    return (BmoaElementKind){BMOA_TYPE_SIGNED, 1, size, false};
  if (code < FIRST_REAL || code >= FIRST_COMPLEX + REALS)
    return (BmoaElementKind){BMOA_TYPE_NONE, 1, size, code == CHARACTER};
  size_t parts = code < FIRST_COMPLEX ? 1 : 2;
  return (BmoaElementKind){reals[(code - FIRST_REAL) % REALS], parts, size / parts, false};
}

size_t bmoa_descriptor_count(const BmoaDescriptor *descriptor) {
  size_t count = descriptor->base != NULL;
  for (int i = 0; i < descriptor->rank; i++)
    count *= descriptor->dimensions[i].extent > 0 ? (size_t)descriptor->dimensions[i].extent : 0;
  return count;
}

const char *bmoa_descriptor_element(const BmoaDescriptor *descriptor, size_t index) {
  const char *address = descriptor->base;
  for (int i = 0; i < descriptor->rank; i++) {
    size_t extent = (size_t)descriptor->dimensions[i].extent;
    address += (ptrdiff_t)(index % extent) * descriptor->dimensions[i].stride;
    index /= extent;
  }
  return address;
}
