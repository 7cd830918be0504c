/* Computes the references that verdicts rest on, buying no more than the verdicts need. */
#pragma once

#include "reference/references.h"
#include "variants/edit.h"

typedef enum {
  USE_AUTO,
  USE_MPFR,
  USE_WIDE,
  USE_STABLE,
  USE_NONE,
  USE_WIDE_AND_MPFR /* as USE_AUTO, but with MPFR whatever it costs */
} ReferenceChoice;

/* One way to build the program. */
typedef struct {
  const Workpiece *pieces; /* one for each unit; NULL if there is no such side */
  const LinkEdit *link;    /* or NULL */
  const Build *build;      /* that has the pieces' units, if it is not the request's; or NULL */
  const Engine *engine;    /* that runs it, if it is not the request's; or NULL */
  const Trial *run;        /* tells how long it takes, if the first pair's base does not; or NULL */
} LadderSide;

/* Two runs whose differences are to be judged. */
typedef struct {
  const Trial *base, *changed;
} TrialPair;

typedef struct {
  const Engine *engine;
  const Build *build;       /* to run in place of the engine's own, or NULL */
  char *const *environment; /* NAME=VALUE, or NULL */
  bool launched;            /* runs go through a launcher, so their processor time is unknown */
  LadderSide candidate;
  LadderSide baseline; /* only if it is not the candidate's strict build */
  const TrialPair *pairs;
  size_t pair_count; /* at least one */
  /* It learns from the references what binary files hold, so cite it only afterwards. */
  Comparator *comparator;
  ReferenceChoice choice;
  int bits;           /* for USE_MPFR; 0 for the default */
  const char *stable; /* a compiler call that builds a stable algorithm, or NULL */
} LadderRequest;

/* A shadow that does not compile, or a run of it that fails, is no error: verdicts are unknown. */
References *ladder_climb(const LadderRequest *request, GError **error);
