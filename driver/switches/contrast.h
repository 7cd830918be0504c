/* Two sides, their runs, and what counts as a difference between runs. */
#pragma once

#include "compare/comparison.h"
#include "switches/side.h"

/* A pure function of two runs: how large their difference is, or 0 if it does not count. */
typedef struct Goal Goal;
struct Goal {
  double (*effect)(const Goal *goal, const Trial *base, const Trial *changed);
  const Comparator *comparator;
  const GArray *references; /* of Reference */
  bool is_mirrored;         /* for the baseline's own leg, whose changed run is the baseline */
};

/* The comparator's goal. Only GOAL_ACCURACY needs `references`. Both are borrowed. */
Goal goal_of(const Comparator *comparator, const GArray *references);

/* It owns nothing. */
typedef struct Contrast Contrast;
struct Contrast {
  const Side *sides[SIDE_COUNT];
  Trial *runs[SIDE_COUNT];
  Goal goal;
  const Facts **facts; /* for each unit, from whichever side can tell; or NULL */
  /* Where both sides are switched at once, their strict builds and a run of one; else NULL. */
  const Side *strict[SIDE_COUNT];
  const Trial *strict_run;
  /* Where it is a leg between two builds of the user's, those: a remedy must hold there too. */
  const Contrast *whole;
  bool is_partial; /* a leg whose remedy does not make the user's two builds agree */
};

/* Whether the sides compile the same files in the same order, so that a plan can be for both. */
bool contrast_has_same_units(const Contrast *contrast);
/* Sets `facts`, which the caller frees. */
bool contrast_describe(Contrast *contrast, GError **error);

/* Of the mechanisms that strict usually keeps, those that its strict builds lack. */
BmoaMechanisms contrast_also_off(const Contrast *contrast);

double contrast_effect(const Contrast *contrast, const Trial *base, const Trial *changed);
/* Whether any output differs, whatever the goal. */
bool contrast_runs_differ(const Contrast *contrast, const Trial *a, const Trial *b);

/* Whether the candidate fails where the baseline passes, or the like. A failing test mostly stops
 * at once, so a search then prefers questions that runs which still fail can answer. */
bool contrast_stops_early(const Contrast *contrast);

/* Both sides' runs of one variant. */
typedef struct {
  Trial *runs[SIDE_COUNT];
  double effect;
  /* For runs of a screening build, globs of the symbols that they are about; or NULL. */
  GPtrArray *screened;
} Pair;

/* Takes the two trials, or returns NULL if one is missing. */
Pair *pair_new(const Contrast *contrast, Trial *base, Trial *changed);
/* The same runs, of a screening build, as a pair on the code of `symbols`. */
Pair *pair_about(const Pair *pair, GPtrArray *symbols);
Pair *pair_ref(Pair *pair);
/* `pair` may be NULL. */
void pair_unref(Pair *pair);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pair, pair_unref)

/* Builds and runs the variant on each side that it can change. */
Pair *contrast_try(const Contrast *contrast, const Variant *variant, GError **error);

/* Of the units for which `suspects` is true. With the front end's mechanisms in `off`, it also
 * tells which functions they give another body. */
Catalog *contrast_survey(const Contrast *contrast, const bool *suspects, BmoaMechanisms off,
                         GError **error);
/* The mechanisms that the links of either side switch on. */
bool contrast_link_mechanisms(const Contrast *contrast, BmoaMechanisms *enabled, GError **error);

/* A unit's source, and any other path, as users would write it: relative if it is below the
 * build's folder. The results last as long as the process. */
const char *contrast_source(const Contrast *contrast, unsigned unit);
const char *contrast_short_path(const Contrast *contrast, const char *path);
