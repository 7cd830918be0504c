/* Finds the files that matter by mixing the two sides' objects, which costs links and no compiles.
 */
#pragma once

#include "search/minimize.h"
#include "switches/contrast.h"

typedef struct {
  unsigned unit_count;
  /* For each unit, and last for the link: whether it must come from the baseline or, where both
   * sides are switched, from their strict builds. */
  bool *needed;
  bool *undecided; /* needed only as long as it has not been tried alone */
  char *unmixable; /* why the sides' objects do not link together, or NULL */
} Suspects;

Suspects *suspects_find(const Contrast *contrast, gint64 deadline, GError **error);
void suspects_free(Suspects *suspects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suspects, suspects_free)

static inline bool suspects_have_link(const Suspects *suspects) {
  return suspects->needed[suspects->unit_count];
}

/* For each unit, and last for the link: whether there is another to put in its place. */
bool *units_that_differ(const Contrast *contrast);

/* A suspect that makes the sides differ by itself, for where no function can be named. */
typedef struct {
  unsigned unit;
  Pair *pair;
} FileCulprit;

/* Of FileCulprit. */
GArray *suspects_files(const Contrast *contrast, const Suspects *suspects, GError **error);
