/* Attributes a build's deviation: the whole analysis behind `bmoa explain`. */
#pragma once

#include "records/ledger.h"

typedef enum { DEPTH_MECHANISM, DEPTH_FUNCTION, DEPTH_LINE, DEPTH_PASS } Depth;
extern const char *const depth_names[];

typedef struct {
  GoalKind goal;
  Depth depth;
  ReferenceChoice reference;
  int reference_bits;
  char *stable; /* a compiler call that builds the alternative algorithm, or NULL */
  /* The other side, in the user's words. With none of them, it is the strict build. */
  char *baseline, *baseline_run, *baseline_build;
  Tolerance tolerance;
  GStrv only, ignore, returns;
  bool detect_only; /* attributes nothing */
  bool label_only;  /* stops at the mechanisms' label, and looks for no fix */
  bool all_pairs;   /* tries each mechanism both ways, for its role */
  bool launched;    /* runs go through a launcher */
  double timeout;   /* seconds, for the baseline's first run */
  double budget;    /* seconds, for the search; 0 for no limit */
  const char *run;  /* the candidate's command, if there is `baseline_run`. Borrowed. */
  /* Why equal outputs would not show that the builds agree; or NULL. Borrowed. */
  const char *unchecked;
} ExplainOptions;

typedef struct {
  json_t *records;
  json_t *program; /* the one among them on the whole program */
  char *policy;    /* the text of restore.policy, or NULL if nothing is to be restored */
} Explanation;

/* `other` is the baseline's engine, or NULL for the strict build. Publishes nothing. */
Explanation *explain(Engine *engine, Engine *other, Results *results, const ExplainOptions *options,
                     GError **error);
void explanation_free(Explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_free)
