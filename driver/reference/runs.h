/* Builds and runs single references, for the ladder. */
#pragma once

#include "reference/ladder.h"

const Build *ladder_build_of(const LadderRequest *request, const LadderSide *side);
bool ladder_side_takes_plugin(const LadderRequest *request, const LadderSide *side);
bool ladder_side_has_runtime(const LadderSide *side, GError **error);
/* Higher for a side whose shadows need no stand-in and no emulator; 0 if it can have none. */
int ladder_side_fitness(const LadderRequest *request, const LadderSide *side);
/* The fitter of the two. */
const LadderSide *ladder_side_to_shadow(const LadderRequest *request);

/* One object for each unit, to g_free: with shadows, or for REFERENCE_STABLE only strict. */
const Object **reference_compile(const LadderRequest *request, const LadderSide *side,
                                 ReferenceKind kind, GError **error);
/* With `operations`, MPFR gives up after that many: see BMOA_ENV_OPERATIONS. */
Trial *reference_run(const LadderRequest *request, const LadderSide *side,
                     const Object *const *objects, const Reference *reference, unsigned operations,
                     GError **error);

/* The same with blame shadows. `turns` is for BMOA_ENV_BLAME. `unturned` is the run with none, or
 * NULL for that run itself. */
const Object **reference_compile_blame(const LadderRequest *request, const LadderSide *side,
                                       GError **error);
Trial *reference_run_blame(const LadderRequest *request, const LadderSide *side,
                           const Object *const *objects, const char *turns, Check check,
                           const Trial *unturned, GError **error);

/* `build` receives what the trial's objects refer to, even on failure. */
Trial *reference_run_stable(const LadderRequest *request, Build **build, GError **error);
