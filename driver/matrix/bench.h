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
} Bench;

Bench *bench_new(const Design *design, Results *results, double timeout, GError **error);
void bench_free(Bench *bench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bench, bench_free)

/* A runner like the bench's own, for which `setting` (NAME=VALUE) holds in every run. `command`
 * receives its command. */
Runner *bench_runner_with(const Bench *bench, const char *setting, char **command, GError **error);

/* Every program is a harness, built strictly, and one source file. */
enum { UNIT_HARNESS, UNIT_SOURCE, UNIT_COUNT };

typedef struct {
  const Compiler *compiler;
  const char *source;
  const json_t *configuration; /* NULL: strict */
  const json_t *kernel;        /* whose flags it needs, or NULL */
  bool is_generator;
} Blueprint;

Blueprint blueprint_of_instance(const Design *design, const json_t *kernel, unsigned instance);

/* Nothing is compiled yet. The store owns it. */
const Build *bench_build(const Bench *bench, const Blueprint *blueprint);

bool bench_compile(const Bench *bench, const Build *build, const Object *objects[UNIT_COUNT],
                   GError **error);

/* Builds and runs it. `request` lacks only the objects. A run that fails is an error. */
Trial *bench_try(const Bench *bench, const Blueprint *blueprint, TrialRequest request,
                 GError **error);

/* The name of a case's result among a run's outputs. */
char *case_output(const Case *which);

/* Appends a case to what a run is to compute. `choice` picks its kernel in a program of several. */
void case_append_to_setting(const Case *which, unsigned choice, GString *setting);
/* The setting for a run of this case alone. */
char *case_setting(const Case *which);

/* Gives a record the keys that join it to the case, and cites the input. */
void case_set_keys(const Case *which, json_t *record);
