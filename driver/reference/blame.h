/* Builds and runs the program with blame shadows, if its outputs have lost digits. */
#pragma once

#include "reference/amplifiers.h"
#include "reference/ladder.h"

typedef struct {
  Amplifiers *amplifiers; /* NULL if nothing was run */
  Trial *run;
  GPtrArray *controls; /* of Trial, in pairs: see amplifiers_add_control */
  GPtrArray *turns;    /* of Trial: for each decision, a run without its turn and one with it */
} Blame;

/* For the request's first pair. A program that does not build with these shadows is no error. */
Blame *blame_find(const LadderRequest *request, const References *references, GError **error);
void blame_free(Blame *blame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Blame, blame_free)
