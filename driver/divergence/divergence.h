/* Finds where two strict builds part, and why. docs/divergence.md describes the method. */
#pragma once

#include "divergence/diagnosis.h"

/* A place at which a difference comes in and goes on to an output. */
typedef struct {
  TraceMismatch first; /* the first operation that shows it; without details if none does */
  Diagnosis diagnosis;
  guint8 fills[SIDE_COUNT]; /* if they differ, these details are of one side, run twice */
  Trial *runs[SIDE_COUNT];  /* they differ through it */
  /* If it is confirmed, the runs with its results and the others' replayed. */
  Trial *proof[SIDE_COUNT];
} Origin;

typedef struct {
  Sites *sites;
  GArray *origins; /* of Origin */
  Causes causes;
  bool is_undefined; /* the outputs depend on undefined behaviour, even if no origin shows where */
  bool reads_unset_memory;
  bool by_stand_in;  /* another compiler built a side's trace */
  char *unexplained; /* why the origins may not account for all of the difference; or NULL */
} Divergence;

/* The sides of `strict` are strict, and its runs differ. A side that cannot be traced is no error.
 */
Divergence *divergence_find(const Contrast *strict, gint64 deadline, GError **error);
/* The math calls that differ between the sides of `whole` because the compiler evaluates them. It
 * does not ask whether they matter: the switch of that mechanism does. */
Divergence *divergence_of_folding(const Contrast *strict, const Contrast *whole, GError **error);
/* Whether undefined behaviour reaches an output in which the runs of `whole` differ, and where. */
Divergence *divergence_of_undefined(const Contrast *strict, const Contrast *whole, GError **error);
/* Whether a known cause accounts for all of the difference. */
bool divergence_is_explained(const Divergence *divergence);
/* `divergence` may be NULL. */
void divergence_free(Divergence *divergence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Divergence, divergence_free)
