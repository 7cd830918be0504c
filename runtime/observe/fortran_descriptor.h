/* flang's array descriptor (ISO_Fortran_binding.h, which only flang's packages have). */
#pragma once

#include "abi/values.h"

enum { BMOA_MAX_RANK = 15 };

typedef struct {
  char *base;
  size_t element_size;
  int version;
  uint8_t rank;
  int8_t type;
  uint8_t attribute, extra;
  struct {
    ptrdiff_t lower_bound, extent, stride;
  } dimensions[BMOA_MAX_RANK]; /* only `rank` of them exist */
} BmoaDescriptor;

/* What an element holds: `parts` numbers of `type`. Without a type it is text or anything else. */
typedef struct {
  BmoaType type;
  size_t parts, part_size;
  bool is_text;
} BmoaElementKind;

BmoaElementKind bmoa_descriptor_kind(const BmoaDescriptor *descriptor);
size_t bmoa_descriptor_count(const BmoaDescriptor *descriptor);
/* In array element order. */
const char *bmoa_descriptor_element(const BmoaDescriptor *descriptor, size_t index);
