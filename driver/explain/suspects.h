/* Finds the files that matter by mixing the two sides' objects, which costs links and no compiles.
 */
#pragma once

#include "search/minimize.h"
#include "switches/contrast.h"

typedef struct {
  unsigned unit_count;
  /* For each unit, and last for the link: whether it must come from the baseline. */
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

/* For each unit, whether its two objects differ. */
bool *units_that_differ(const Contrast *contrast);

/* All suspects from the baseline, against all but `unit`. */
Pair *suspects_pair(const Contrast *contrast, const Suspects *suspects, unsigned unit,
                    GError **error);
