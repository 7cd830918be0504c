/* Finds the passes that change no result themselves, but decide what a later pass finds. The
 * pipeline is cut short before that later pass, which keeps its permissions. */
#pragma once

#include "passes/parting.h"

/* Runs in which the pipeline ends just before `step`, and just after it. */
typedef struct {
  const Step *step; /* NULL if none was found */
  Trial *without, *with;
  const Object *stopped; /* just after it */
} Ground;

/* The last step without which the parting step of `side` would not come to its result. */
bool ground_prepared(Parting *parting, SideIndex side, Ground *ground, GError **error);
/* The last step of the other side without which that pass would change the result there too. */
bool ground_taken(Parting *parting, SideIndex side, Ground *ground, GError **error);
