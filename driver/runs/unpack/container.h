/* One file that is being unpacked: see runs/unpack.h. */
#pragma once

#include "abi/values.h"
#include "runs/unpack.h"

typedef struct {
  const char *path;
  const char *name; /* as an output */
  GString *listing;
} Container;

/* Whether so many more values may be recorded. */
bool container_has_room(size_t count);
/* Records `count` values of `size` bytes. `part` is empty, or tells them from others of the file.
 */
void container_add(const Container *container, const char *part, BmoaType type, const void *values,
                   size_t size, size_t count);

/* These are false unless the values and the listing now hold all that the file does. */
bool unpack_hdf5(const Container *container);
bool unpack_numpy(const Container *container);
