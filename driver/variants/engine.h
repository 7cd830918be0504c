/* Turns a choice of objects into a run, doing only what the store has not seen. */
#pragma once

#include "compare/observation.h"
#include "runs/run.h"
#include "variants/link.h"

typedef struct {
  Store *store;
  const Build *build;
  Runner *runner;
  const Object **candidate; /* the build's own objects, one for each unit */
  char *link_salt;
  char *input_digest;
  char *run_salt; /* changes with the input, and when stored runs are found to be stale */
  double timeout; /* seconds, for runs that ask for no other */
} Engine;

/* Borrows the first three arguments. */
Engine *engine_new(Store *store, const Build *build, Runner *runner, double timeout,
                   GError **error);
/* For another build or runner on the same system, which saves a link. */
Engine *engine_derive(const Engine *model, const Build *build, Runner *runner, GError **error);
/* After a full disk, no run stored so far will be used again. */
void engine_free(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_free)

/* No run stored so far will be used again. */
bool engine_forget_runs(Engine *engine, GError **error);

typedef struct {
  const Object *const *objects; /* one for each unit */
  const LinkEdit *link;         /* or NULL */
  unsigned repeat;              /* each repeat is a run of its own */
  bool fresh;                   /* run even if the store has this run */
  bool patient;                 /* the time limit is the user's own, so it is final */
  char *const *environment;     /* NAME=VALUE, or NULL */
  double timeout;               /* 0: the engine's */
} TrialRequest;

/* One run of one variant. */
typedef struct {
  const Engine *engine;
  char *folder; /* as runner_run filled it */
  bool stored;  /* an earlier analysis made it */
  Linked *linked;
  GPtrArray *objects; /* of Object, one for each unit */
  json_t *recipe;     /* {"program", "compiles", "links", "environment"} */
  GStrv environment;
  Observation *observation;
  RunStatus status;
} Trial;

/* Safe to call from several threads. */
Trial *engine_try(const Engine *engine, const TrialRequest *request, GError **error);
/* Runs `build` in place of the engine's own. Its recipe lists every compile. */
Trial *engine_try_other(const Engine *engine, const Build *build, const TrialRequest *request,
                        GError **error);
/* Another run of the same programs. The request's objects and link are not used. */
Trial *trial_repeat(const Trial *first, const TrialRequest *request, GError **error);
Trial *trial_ref(Trial *trial);
void trial_unref(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_unref)

static inline bool trial_passes(const Trial *trial) {
  return run_status_passes(&trial->status);
}

/* The end of its stderr after a line feed, to quote in an error; empty if it wrote none. */
char *trial_last_words(const Trial *trial);
