/* Puts the question for its pass to each of the largest culprits. */
#pragma once

#include "explain/legs.h"
#include "passes/search.h"

typedef struct {
  /* The caller sets these. For a file, `culprit` is NULL; for the middle leg, `leg` is too. */
  const Leg *leg;
  const Culprit *culprit;
  unsigned unit; /* of a file */
  json_t *record;

  PassSearch *search;  /* NULL if it could not be searched */
  const char *unknown; /* why it has no pass, or NULL */
  Plan *plan, *lowered;
} CulpritPass;

/* An array of CulpritPass, which owns what is found. */
GArray *culprit_passes_new(void);
/* Those that come first get the compiles of a file first. */
bool culprit_passes_find(GArray *passes, const Legs *legs, GError **error);
