/* Where a reference run's floating-point values lie in its binary files. */
#pragma once

#include "compare/observed.h"

/* Values that one call wrote, or a part of them. */
typedef struct {
  const BmoaWritten *entries; /* their types are valid, and they lie within the file */
  size_t count;
  guint64 shift; /* an entry is at this plus its offset */
} Extent;

typedef struct Layout Layout;

Layout *layout_new(const Observation *run);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)

/* Steps through the values of one file, in the order of their positions. */
typedef struct {
  const GArray *extents; /* NULL if the file has no known values */
  size_t extent, entry;
} LayoutCursor;

/* `path` is an entry of the run's `files`. Its values are unknown unless it has `size` bytes. */
LayoutCursor layout_of_file(const Layout *layout, const char *path, size_t size);
/* Moves to the first value at or after `*position`, and sets that to where it is. NULL at the end.
 */
const BmoaWritten *layout_seek(LayoutCursor *cursor, size_t *position);
