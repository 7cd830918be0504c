/* Finds the last result that two timelines have in common, and the step by which each leaves it. */
#pragma once

#include "passes/timeline.h"
#include "switches/contrast.h"

typedef struct {
  const Contrast *contrast; /* for its goal */
  Timeline *timelines[SIDE_COUNT];
  unsigned points[SIDE_COUNT]; /* of that result */
  GHashTable *effects;         /* those that have been measured */
} Parting;

void parting_clear(Parting *parting);

/* `later` is nearer to the end of `side`'s compile than `earlier`, or has more of it in it. */
bool parting_runs_differ(Parting *parting, SideIndex side, const Trial *earlier,
                         const Trial *later);
bool parting_ends_differ(Parting *parting);

/* Narrows it down to single steps. Sets `halt` if it cannot. */
bool parting_find(Parting *parting, Halt *halt, GError **error);
/* Also finds the later changes, as far as the allowance goes. Where both sides have steps, that may
 * show a later common result, and only those changes count that could. */
bool parting_find_later(Parting *parting, Halt *halt, GError **error);
