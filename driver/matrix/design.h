/* The experiment that a command line asks for: which cases, configurations and compilers. */
#pragma once

#include "capture/compiler.h"
#include "matrix/study.h"

enum { MAX_INSTANCES = 10000, RUNS_OF_AN_INSTANCE = 3 };

/* Each may be NULL. */
typedef struct {
  GStrv compilers, studies, kernels, inputs, configurations;
  char *target, *type, *seeds;
  gboolean corpus;
} DesignRequest;

/* The values of one input for one seed. Several kernels may share them. */
typedef struct {
  const Input *input;
  guint32 seed; /* of its generator, if it has one */
  char *name;   /* such as "uniform.1" */
  /* Set once it is serialized. */
  char *file; /* as the records cite it */
  char *hash;
  guint64 count;
} Sample;

typedef struct {
  const Kernel *kernel;
  const Sample *sample;
} Case;

typedef struct {
  Study *study;
  const Target *target;
  const char *type;  /* "float32" or "float64" */
  size_t value_size; /* of that type */
  bool corpus;
  GStrv compiler_names; /* as the user gave them */
  GPtrArray *compilers;
  GPtrArray *kernels, *configurations; /* of the study's entries; strict comes first */
  GPtrArray *samples;
  GArray *cases;
} Design;

Design *design_new(const DesignRequest *request, GError **error);
void design_free(Design *design);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Design, design_free)

/* Instances are numbered compiler by compiler, each with all configurations. */
unsigned design_instances_in_a_case(const Design *design);

/* The index of a configuration, or -1 if the design leaves it out. */
int design_configuration(const Design *design, const char *name);

/* Appends `own` in the compiler's dialect. */
void design_add_flags(const StudyFlags *own, const Compiler *compiler, GStrvBuilder *flags);

/* What the records keep of it. */
json_t *design_to_json(const Design *design);
