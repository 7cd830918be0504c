/* The sides' first runs, which set their engines' time limits for all other runs. */
#pragma once

#include "repeats/repeats.h"

/* Runs with the user's time limit. One that does not work leaves nothing to compare with. */
Trial *first_run_of_baseline(const RepeatsRequest *request, GError **error);
/* After that. If it crashes or loops, that is its result. */
Trial *first_run_of_candidate(const RepeatsRequest *request, GError **error);
