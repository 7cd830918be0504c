/* A prober for large programs. It builds them once with mechanisms off. A probe adds a copy of each
 * part that its plan leaves something on in, and the run chooses that copy. So one compile carries
 * many probes, and holds only the functions that they change.
 *
 * A part is not inlined into its callers, so the screen can miss a culprit: what it finds must be
 * shown to suffice by a real build. */
#pragma once

#include "switches/prober.h"

/* Whether the switches of all suspects can screen. */
bool screen_is_possible(const Contrast *contrast, const Catalog *catalog);
/* Whether, besides, their real builds cost enough to make up for the screen's own. */
bool screen_pays(const Contrast *contrast, const Catalog *catalog);

typedef struct {
  BmoaMechanisms off;
  gint64 deadline;
  const Function *sole_helper; /* the only function to go with its callers; NULL for all helpers */
} ScreenRequest;

/* Sets `screen` to one with `off` switched off everywhere, if the sides then agree; or to NULL.
 * Its parts are those whose code alone, with nothing off, makes the sides differ. */
bool screen_open(const Contrast *contrast, const Catalog *catalog, const ScreenRequest *request,
                 Prober **screen, GError **error);
