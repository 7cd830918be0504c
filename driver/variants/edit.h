/* The ways in which a unit is rebuilt. All need a compiler that takes the plugin. */
#pragma once

#include "variants/facts.h"
#include "variants/flags.h"

/* A unit, and what all of its variants have in common. */
typedef struct {
  Store *store;
  const Unit *unit;
  char *const *returns;    /* functions whose results are observed, or NULL */
  BmoaMechanisms also_off; /* of BMOA_KEPT_BY_STRICT: those that its strict build lacks too */
  bool observes_assertions;
  bool keeps_frames; /* the plugin takes its tail calls away */
} Workpiece;

static inline Workpiece workpiece_with(const Workpiece *piece, const Unit *unit) {
  Workpiece copy = *piece;
  copy.unit = unit;
  return copy;
}

/* Whether the unit, whose own object is given, has assertions whose values can be observed. */
bool unit_has_assertions(const Unit *unit, const Object *object);

/* The same for equal compiles, in keys of store_remember. */
const char *workpiece_key(const Workpiece *piece);

/* How far a compile goes with its permissions. It leaves the files of abi/steps.h by its object. */
typedef struct {
  const char *symbol;     /* whose steps count; NULL for every function's */
  const char *after;      /* the id of a step, or NULL to go on to the end and list them all */
  const char *skip_after; /* no optional pass runs between this step and `after`; or NULL */
  /* It may take over from another compiler: after its front end, or after the pipeline of a
   * compile that has listed its steps. */
  const Workpiece *front_end_of;
  const Object *optimized_by;
} Stop;

/* What differs from the candidate. */
typedef struct {
  BmoaMechanisms flags_off; /* of the front end and the back end */
  const char *policy;       /* its text, or NULL */
  char *const *spliced;     /* symbols taken from a front end without `donor_off`, or NULL */
  BmoaMechanisms donor_off;
  const char *screen; /* the text of an order for pass/variants/Screen.cpp, or NULL */
  const Stop *stop;   /* or NULL */
} Edit;

/* The candidate itself. It loads the plugin only to observe returns. */
const Object *edit_nothing(const Workpiece *piece, GError **error);

/* Runs the front end once for each choice of its mechanisms, and finishes edits from there. */
const Object *edit_unit(const Workpiece *piece, const Edit *edit, GError **error);

/* From source, as the user's build would with these flags and this policy (either may be NULL). */
const Object *edit_from_source(const Workpiece *piece, char *const *flags, const char *policy,
                               GError **error);
/* The same with the build's own warnings on, so that its -Werror counts. */
const Object *edit_as_user(const Workpiece *piece, char *const *flags, const char *policy,
                           GError **error);

/* The policy of its strict build. */
const char *edit_strict_policy(const Workpiece *piece);
/* Built with strict flags, and with a policy against what the source's pragmas switch on. */
const Object *edit_strict(const Workpiece *piece, GError **error);

/* The strict unit with shadows of `kind`, which may use this processor's AVX2 if it `runs_here`. */
const Object *edit_shadow(const Workpiece *piece, const char *kind, bool runs_here, GError **error);

/* The strict unit with a trace, whose sites are listed in this file beside the object. With
 * `math_policy` in place of strict's, only math calls are traced, and they may still be folded. */
#define TRACE_SITES "sites.json"
const Object *edit_trace(const Workpiece *piece, const char *math_policy, GError **error);

/* The path of the module that the front end makes without its mechanisms in `off`. */
char *edit_bitcode(const Workpiece *piece, BmoaMechanisms off, GError **error);

/* What the plugin saw in the strict unit, or in the candidate without the front end's `off`. The
 * store owns the results. */
const Facts *edit_strict_facts(const Workpiece *piece, GError **error);
const Facts *edit_facts(const Workpiece *piece, BmoaMechanisms off, GError **error);
/* Of Rewrite: what the passes then did. */
const GArray *edit_trail(const Workpiece *piece, BmoaMechanisms off, GError **error);
