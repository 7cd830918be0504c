/* Finds the callers in which a small helper matters. */
#pragma once

#include "explain/culprits.h"

/* Gives `callers` to the helpers that no screen has found. */
bool callers_find(Culprits *culprits, const Broad *broad, GError **error);
