/* Tries a remedy as the user would apply it: from source, with their warnings on. */
#pragma once

#include "switches/contrast.h"

typedef enum {
  FLAGS_NAMED,        /* only those against `flags_off` */
  FLAGS_NO_FAST_MATH, /* -fno-fast-math before them */
  FLAGS_STRICT        /* all of the strict build's */
} FlagStyle;

typedef struct {
  FlagStyle style;
  BmoaMechanisms flags_off; /* by the compiler's own flags, in compiles and links */
  const bool *only_units;   /* get the flags; NULL for all */
  const Catalog *catalog;   /* for what follows */
  Plan *plan;               /* for the sides' switches to carry out, or NULL */
  GArray *edits;            /* of SourceEdit, or NULL */

  /* Once it has been tried. */
  Pair *pair;
  Pair *whole; /* on the contrast's `whole`, if it has one and `pair` agrees */
  bool fails;  /* there it takes away what one side had right */
} Remedy;

/* Takes what `model` points to, and returns it with its pair, whether or not that differs. The pair
 * is NULL if the compiler refuses the remedy. */
Remedy *remedy_try(const Contrast *contrast, Remedy model, GError **error);
/* The same for a plan, with flags for the mechanisms that no switches reach. */
Remedy *remedy_try_plan(const Contrast *contrast, const Catalog *catalog, const Plan *plan,
                        GError **error);
/* These accept NULL. One that cures its leg may still change the other side, or make both fail. */
bool remedy_cures_leg(const Remedy *remedy);
bool remedy_holds(const Remedy *remedy);
void remedy_free(Remedy *remedy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Remedy, remedy_free)

/* Another run of the candidate with the remedy. */
Trial *remedy_repeat(const Contrast *contrast, const Remedy *remedy, unsigned repeat,
                     GError **error);

/* What the user adds to the compile of a unit, and to the links, as shell words. */
char *remedy_compile_flags(const Remedy *remedy, const Side *side, unsigned unit,
                           const char *policy_path);
char *remedy_link_flags(const Contrast *contrast, const Remedy *remedy);
