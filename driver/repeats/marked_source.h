/* Marks the literals by which one side's preprocessed source differs from the other's, so that a
 * run shows which of its outputs merely repeat them (see compare/learning.h).
 *
 * A literal is not marked if a test at run time decides whether it is used: then it is a result. */
#pragma once

#include "compare/span.h"

/* NULL if there is nothing to mark. */
char *mark_source(Span own, Span other, bool marks_integers);
