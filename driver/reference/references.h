/* The runs that verdicts rest on. */
#pragma once

#include "compare/comparison.h"
#include "variants/engine.h"

typedef struct {
  GArray *list;      /* of Reference, as comparator_describe takes them; may be empty */
  GPtrArray *trials; /* of Trial, one for each */
  char *failure;     /* why the program does not compile with shadows, or NULL */
  Build *stable_build;
} References;

References *references_new(void);
void references_free(References *references);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(References, references_free)

/* Leaves none. The arrays stay, as a goal may have borrowed them. */
void references_drop(References *references);

/* Drops the MPFR runs on which no verdict rests: the last two decide, and a check needs the run of
 * its own precision. */
void references_drop_outdone(References *references);

/* The run of `reference` is taken from `trial`. A check replaces the same one at another precision.
 */
void references_add(References *references, Reference reference, const Trial *trial);
