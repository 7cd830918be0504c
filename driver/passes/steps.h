/* The steps of one compile, as the plugin lists them. */
#pragma once

#include "records/pass.h"

/* Texts are interned. */
typedef struct {
  const char *id; /* for -bmoa-stop-after */
  PassStage stage;
  /* These are NULL for a step that stands for all that ran between two others. */
  const char *pass, *argument, *symbol;
  bool rewrites; /* the function's floating-point instructions have changed */
  bool resizes;  /* and so has the number of its operations */
} Step;

/* Of Step. The first is the front end's. */
GArray *steps_read(const char *path, GError **error);
