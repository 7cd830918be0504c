/* The baseline's first run: one that does not work leaves nothing to compare with. */
#pragma once

#include "repeats/repeats.h"

/* Runs with the user's time limit, and sets the engine's for all other runs. */
Trial *first_run_try(Engine *engine, const RepeatsRequest *request, GError **error);
