/* What the processes of a run with blame shadows say: see abi/blame.h. */
#pragma once

#include "abi/blame.h"
#include "compare/observation.h"

typedef struct {
  char *function, *file;
  int line;
  char *inside; /* the library's function that the line calls, or "" */
} BlamedPlace;

typedef struct {
  guint32 key;
  BmoaBlame blame;
  bool turned;
} FragileDecision;

typedef struct {
  GHashTable *places; /* number -> BlamedPlace; NULL if processes disagree on it */
  GArray *fragile;    /* of FragileDecision, by key */
} BlameReport;

BlameReport *blame_report_read(const Observation *run);
void blame_report_free(BlameReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BlameReport, blame_report_free)
