/* A type of the debug information, as the plain values that it is made of. */
#pragma once

#include "abi/call.h"
#include "support/base.h"

#include <elfutils/libdw.h>

typedef struct {
  CallField field;
  char *name; /* such as ".planes[].data", or empty */
  bool is_signed, is_restrict;
  unsigned vector_bytes; /* of the vector that it is a lane of; or 0 */
  bool has_pointee;      /* not for void and unknown types */
  Dwarf_Die pointee;
} Member;

typedef struct {
  GArray *members; /* of Member */
  uint32_t size, alignment;
  bool is_by_reference; /* a class that is never passed in registers */
  const char *left_out; /* what it has that cannot be generated; or NULL */
} Flat;

typedef enum {
  FLAT_DATA,      /* an integer on its own is data */
  FLAT_PARAMETER, /* it may be a size */
  FLAT_CLASSIFY   /* with all members of unions */
} FlatUse;

/* `name` is what the source calls the whole, and may be NULL. */
Flat flatten(Dwarf_Die type, const char *name, FlatUse use);
void flat_clear(Flat *flat);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flat, flat_clear)

/* False for void. */
bool type_of(Dwarf_Die *die, Dwarf_Die *type);
/* `fallback` if it lacks the attribute, or if that is no constant. */
Dwarf_Word number_of(Dwarf_Die *die, unsigned attribute, Dwarf_Word fallback);

#define FOR_EACH_CHILD(child, parent)                                                              \
  for (Dwarf_Die child##_die,                                                                      \
       *(child) = dwarf_child(parent, &child##_die) == 0 ? &child##_die : NULL;                    \
       (child); (child) = dwarf_siblingof(child, child) == 0 ? (child) : NULL)
