/* The inside of a Comparator, for this folder only. */
#pragma once

#include "compare/comparison.h"
#include "compare/values_file.h"
#include "compare/variation.h"

/* What all calls with one format say of one of their arguments. */
typedef struct {
  BmoaType type; /* in the source */
  char *file;    /* or NULL */
  int line;      /* or 0 */
} Site;

struct Comparator {
  GoalKind goal;
  Tolerance tolerance;
  GStrv only, ignore; /* never NULL */
  GStrv run_words;    /* see run_words_of; or NULL */
  GHashTable *sites;  /* "ARGUMENT FORMAT" -> Site */
  GHashTable *types;  /* see known_types.h */
  Variation variation;
  bool is_version_1;
  bool lists_equal;
  bool is_undefined;
};

/* Whether the user's globs leave in the output `name`, or its part `id`, such as "name[3]". */
bool comparator_selects(const Comparator *comparator, const char *name, const char *id);
/* Whether any glob could tell one part of an output from another. */
bool comparator_selects_parts(const Comparator *comparator);
/* What the facts say of a series, or NULL. */
const Site *comparator_site(const Comparator *comparator, const Series *series);
