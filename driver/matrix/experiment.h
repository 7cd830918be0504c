/* Builds and runs the study's programs on the engine. Safe to use from several threads. */
#pragma once

#include "matrix/design.h"
#include "records/results.h"
#include "variants/engine.h"

typedef struct {
  const Design *design;
  Results *results;
  char *root;    /* where programs run; it holds the serialized inputs */
  char *command; /* that runs a program */
  Runner *runner;
  Engine *engine;
  const Compiler *shadow_compiler; /* one that takes the plugin, or NULL */
} Experiment;

Experiment *experiment_new(const Design *design, Results *results, double timeout, GError **error);
void experiment_free(Experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_free)

/* A runner like the experiment's own, for which `setting` (NAME=VALUE) holds in every run.
 * `command` receives its command. */
Runner *experiment_runner_with(const Experiment *experiment, const char *setting, char **command,
                               GError **error);

/* Every program is a harness, built strictly, and one source file. */
enum { UNIT_HARNESS, UNIT_SOURCE, UNIT_COUNT };

typedef struct {
  const Compiler *compiler;
  const char *source;
  const Configuration *configuration; /* NULL: strict */
  const Kernel *kernel;               /* whose flags it needs, or NULL */
  bool is_generator;
} ProgramSpec;

ProgramSpec spec_of_instance(const Design *design, const Kernel *kernel, unsigned instance);

/* Nothing is compiled yet. The store owns it. */
const Build *experiment_build(const Experiment *experiment, const ProgramSpec *spec);

bool experiment_compile(const Experiment *experiment, const Build *build,
                        const Object *objects[UNIT_COUNT], GError **error);

/* Builds and runs it. `request` lacks only the objects. A run that fails is an error. */
Trial *experiment_try(const Experiment *experiment, const ProgramSpec *spec, TrialRequest request,
                      GError **error);

/* The name of a case's result among a run's outputs. */
char *case_output(const Case *which);

/* Appends a case to what a run is to compute. `choice` picks its kernel in a program of several. */
void case_append_to_setting(const Case *which, unsigned choice, GString *setting);
/* The setting for a run of this case alone. */
char *case_setting(const Case *which);

/* Gives a record the keys that join it to the case, and cites the input. */
void case_set_keys(const Case *which, json_t *record);
