/* The two builds that an analysis compares. */
#pragma once

#include "explain/analysis.h"

/* Fills in the subjects, with both sides' objects, and the baseline's link. */
bool sides_build(Analysis *analysis, GError **error);

/* A side that takes the plugin, if there is one. */
bool sides_find_plugin(const Analysis *analysis, Side *side);

/* The mechanisms that the links of `side` switch on. */
bool side_link_mechanisms(const Analysis *analysis, Side side, BmoaMechanisms *enabled,
                          GError **error);
