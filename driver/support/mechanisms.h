/* The driver's view of the mechanism table. */
#pragma once

#include "abi/mechanism.h"
#include "support/base.h"

/* What machine code shows of a mechanism. */
typedef enum {
  MARK_ARITHMETIC, /* only that it is other floating-point code */
  MARK_FMA,
  MARK_VECTOR, /* packed arithmetic */
  MARK_ESTIMATE,
  MARK_DIVISION, /* it changes code that divides */
  MARK_KINDS
} Mark;
extern const char *const mark_names[MARK_KINDS];

/* Lists are separated by spaces. A text that does not apply is NULL. */
typedef struct {
  const char *name;
  BmoaStage stage;
  const char *meaning;
  bool enabler; /* a permission that other mechanisms' rewrites often need */
  /* Of several ways to restore the bits, the one with the highest rank is kept: a flag reaches
   * further than a policy, an enabler says less than a cause, and vectors give speed. */
  int rank;
  Mark mark;

  const char *clang_flags;             /* switch it off */
  const char *flang_flags, *gcc_flags; /* where clang's will not do */
  int clang_since;                     /* an older clang does not know `clang_flags`, */
  const char *old_clang_flags;         /* and takes these */
  const char *gcc_on_flags;            /* switch it on again after -fno-unsafe-math-optimizations */
  BmoaMechanisms also_off;             /* by those flags, and the plugin can give back */
  bool outlasts_fast_math;             /* a compile may still have it after -fno-fast-math */
  const char *pragma;                  /* switches it off in a block, for clang */

  /* Regular expressions that match what -### prints for a compile or a link that has it on. */
  const char *in_job, *in_link_job;
  const char *in_gcc_options; /* the same for GCC's -Q --help=optimizers */
  /* A snapshot shows it as these fast-math flags of the IR, and in these settings. */
  const char *ir_flags, *settings;
} MechanismInfo;

extern const MechanismInfo mechanism_table[BMOA_MECHANISM_COUNT];

#define FOR_EACH_MECHANISM(mechanism, set)                                                         \
  for (BmoaMechanism mechanism = 0; (mechanism) < BMOA_MECHANISM_COUNT; (mechanism)++)             \
    if ((set) & BMOA_ONLY(mechanism))

BmoaMechanisms mechanisms_of_stage(BmoaStage stage);
/* The empty set if `name` is no mechanism's. */
BmoaMechanisms mechanism_named(const char *name);

/* The pragmas against `set`, in the order in which they must stand. NULL if one has no pragma. */
GStrv mechanisms_pragmas(BmoaMechanisms set);

/* Sets are JSON arrays of names. */
json_t *mechanisms_to_json(BmoaMechanisms set);
BmoaMechanisms mechanisms_from_json(const json_t *names);
