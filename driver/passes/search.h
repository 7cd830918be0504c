/* Finds the pass at which a culprit's result changes, by stopping its compile earlier and later. */
#pragma once

#include "passes/parting.h"

/* What the search may add to an analysis, for each file. */
#define PASS_COMPILES 20

typedef struct {
  const Contrast *contrast; /* of the user's two sides */
  /* Of a side that is not followed, only `strict_run` is set. */
  Course courses[SIDE_COUNT];
  bool crosses; /* the sides have two compilers, of which one can go on from the other's IR */
  const Plan *lowered; /* the plan with the front end's mechanisms off too; NULL without any */
} PassQuestion;

/* A controlled pair that differs in one pass. */
typedef struct {
  PassRole role;
  SideIndex side;
  const Compiler *compiler;
  const Step *step;
  Trial *without, *with;
  const Object *survey;   /* has the list of steps beside it */
  const Object *stopped;  /* just after the pass */
  char *before;           /* the path of the code before it */
  const Trial *other_run; /* of the other side, if it agrees with `without` alone */
} PassFinding;

typedef struct {
  PassQuestion question;
  Parting parting;
  /* From the baseline to the candidate, each with one more stage of the candidate's compiler; or
   * all NULL. `crossed_stages` says which lies between two of them. */
  Trial *crossed[PASS_STAGES + 1];
  PassStage crossed_stages[PASS_STAGES];
  bool has_effect;     /* in this unit */
  bool has_ground;     /* the passes that prepare it have been looked for */
  GArray *findings;    /* of PassFinding; first the one at which the result changes */
  const char *unknown; /* why there are none */
} PassSearch;

/* Finds the pass, and no more. It borrows what `question` points to. */
PassSearch *pass_search(const PassQuestion *question, GError **error);
/* Spends what is left of the allowance on later changes, and on what prepares the pass. */
bool pass_search_widen(PassSearch *search, GError **error);
void pass_search_free(PassSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PassSearch, pass_search_free)
