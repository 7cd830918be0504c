/* Builds and runs single references, for the ladder. */
#pragma once

#include "reference/ladder.h"

/* One object for each unit, to g_free. */
const Object **reference_compile(const LadderRequest *request, const LadderSide *side,
                                 ReferenceKind kind, GError **error);
Trial *reference_run(const LadderRequest *request, const LadderSide *side,
                     const Object *const *objects, const Reference *reference, GError **error);

/* `build` receives what the trial's objects refer to, even on failure. */
Trial *reference_run_stable(const LadderRequest *request, Build **build, GError **error);

guint ladder_unit_count(const LadderRequest *request);
