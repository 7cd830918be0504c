/* A side is a way to build the program and to run it. An analysis compares two. */
#pragma once

#include "support/sides.h"
#include "switches/switches.h"
#include "variants/engine.h"

/* The arrays have an element for each of the engine's units. */
typedef struct {
  const Engine *engine;
  Workpiece *pieces;
  const Switches **switches;
  const Object **objects; /* with nothing switched */
  LinkEdit link;
  bool strict; /* it has every mechanism off, so no plan changes it */
  /* How records call a comparison with it: of whole programs, and for one culprit. */
  const char *name, *local_name;
} Side;

/* What the plugin adds to the outputs. Two sides must agree on it. */
typedef struct {
  char *const *returns; /* or NULL */
  bool assertions;
} Observed;

/* Each builds its objects. `returns` are functions whose results are observed, or NULL. */
Side *side_as_built(const Engine *engine, Observed observed, GError **error);
/* `also_off` is as in a Workpiece. */
Side *side_strict(const Engine *engine, Observed observed, BmoaMechanisms also_off, GError **error);
void side_free(Side *side);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Side, side_free)

static inline unsigned side_unit_count(const Side *side) {
  return side->engine->build->units->len;
}

/* Such as "x86_64". */
char *side_processor(const Side *side);

/* Replaces a unit's object for a variant, or leaves it as it is. Called from several threads. */
typedef bool (*ObjectChooser)(const Side *side, unsigned unit, const void *data,
                              const Object **object, GError **error);

/* A variant of any side. */
typedef struct {
  ObjectChooser choose;
  const void *data;
  BmoaMechanisms link_off;
  char *const *environment; /* or NULL */
  unsigned repeat;
} Variant;

/* With nothing switched. */
Trial *side_run(const Side *side, GError **error);
Trial *side_try(const Side *side, const Variant *variant, GError **error);
