/* Sifts many functions with one build, which holds a switched-off and a relaxed copy of each and
 * chooses at run time. The relaxed copies are not inlined, so the screen can miss a culprit: what
 * it finds must be shown to suffice by a real build. */
#pragma once

#include "explain/analysis.h"

/* Marks as `screened` those of `choices` whose relaxed copy alone changes the outputs. */
bool screen_functions(Analysis *analysis, const Plan *fixed, Plan *choices, GError **error);

/* The screen's run with only `relaxed`, or with no function, relaxed. */
Trial *screen_try(const Analysis *analysis, const Function *relaxed, GError **error);
