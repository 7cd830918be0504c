/* A remedy in the source: pragmas at the start of each culprit. It edits only copies. */
#pragma once

#include "explain/culprits.h"
#include "explain/remedy.h"

/* The result does not hold if no pragma fits, or if a rebuild with them still deviates. */
Remedy *pragmas_try(const Broad *broad, const Culprits *culprits, GError **error);
