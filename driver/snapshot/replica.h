/* The same calls on another build of the same source, which shows what the real one cannot. */
#pragma once

#include "execute/calls.h"

typedef struct {
  const Call *call;  /* of TASK_REPEAT */
  const Call *exact; /* the search that found its inputs, if NOTE_EXACT holds; or NULL */
} Screening;

/* Removes from the `numbers` of each Screening's call the inputs on which the source has no defined
 * result. The calls are of one unit. */
bool replica_drop_undefined(const Unit *unit, const GArray *screenings, GError **error);

/* A call that has run, and the answer that has its coverage. */
typedef struct {
  const Call *call;
  json_t *answer;
  bool is_exact; /* as NOTE_EXACT says */
} Covering;

/* Unrolled and vectorized code has branches that no input can take. But integers mean the same in
 * any build, and so do the reals of an exact function. So this raises the coverage of each Covering
 * whose inputs cover a build without those. */
bool replica_raise_coverage(const Unit *unit, const GArray *coverings, GError **error);
