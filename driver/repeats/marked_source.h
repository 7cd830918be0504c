/* Marks the literals by which one side's preprocessed source differs from the other's, so that a
 * run shows which of its outputs merely repeat them (see compare/learning.h).
 *
 * A literal is not marked behind a test at run time that only one side makes: it is a result. */
#pragma once

#include "compare/learning.h"
#include "compare/span.h"

typedef struct {
  bool marks_integers;
  const bool *is_result; /* for each tag, whether its strings stay unmarked */
  guint64 salt;          /* tells the tags of this unit from those of others */
} MarkRules;

/* NULL if there is nothing to mark. */
char *mark_source(Span own, Span other, MarkRules rules);
