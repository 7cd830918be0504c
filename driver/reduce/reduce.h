/* Turns a culprit into a lit test: the whole analysis behind `bmoa reduce`. */
#pragma once

#include "reduce/calls.h"
#include "reduce/judge.h"

/* A test, and what its reader should know. */
typedef struct {
  Witness *witness;
  char *part;      /* in words: what of the program it was made of */
  char *reference; /* its result in real arithmetic, or NULL if that is not known */
} Test;

typedef struct {
  Subject subject;
  Test reduced;
  Test real; /* a call as it was, of the whole function if possible, with the whole pipeline */
  Tools *tools[SIDE_COUNT];
} Reduction;

/* The strict builds of the two sides. Against the strict build, the baseline's is NULL. Without an
 * error, NULL means that no piece of the culprit shows the fault alone. */
Reduction *reduce(const Subject *subject, Side *const *strict, GError **error);
void reduction_free(Reduction *reduction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reduction, reduction_free)
