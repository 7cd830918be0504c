/* The two builds that an analysis compares. */
#pragma once

#include "explain/analysis.h"

/* Fills in the subjects, with both sides' objects, and the baseline's link. */
bool sides_build(Analysis *analysis, GError **error);

/* A side that takes the plugin, if there is one. */
bool sides_find_plugin(const Analysis *analysis, Side *side);

/* Whether `side` links any product with flush-to-zero. */
bool side_flushes(const Analysis *analysis, Side side, bool *flushes, GError **error);
