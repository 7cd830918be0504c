/* Narrows culprits to the mechanisms, and then the lines, that their fix needs. */
#pragma once

#include "explain/pairs.h"

/* For those of `prober`'s culprits that a fixed rule picks. Adds the pairs that it comes across. */
bool details_find(Culprits *culprits, const Broad *broad, const Prober *prober, bool with_lines,
                  MechanismPairs *pairs, GError **error);
