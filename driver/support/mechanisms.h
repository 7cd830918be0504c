/* The driver's view of the mechanism table. */
#pragma once

#include "abi/mechanism.h"
#include "support/base.h"

typedef struct {
  const char *name;
  BmoaStage stage;
  bool enabler;
  const char *off_flags; /* separated by spaces */
  const char *meaning;
} MechanismInfo;

extern const MechanismInfo mechanism_table[BMOA_MECHANISM_COUNT];

#define FOR_EACH_MECHANISM(mechanism, set)                                                         \
  for (BmoaMechanism mechanism = 0; (mechanism) < BMOA_MECHANISM_COUNT; (mechanism)++)             \
    if ((set) & BMOA_ONLY(mechanism))

BmoaMechanisms mechanisms_of_stage(BmoaStage stage);
/* The empty set if `name` is no mechanism's. */
BmoaMechanisms mechanism_named(const char *name);

/* Sets are JSON arrays of names. */
json_t *mechanisms_to_json(BmoaMechanisms set);
BmoaMechanisms mechanisms_from_json(const json_t *names);
