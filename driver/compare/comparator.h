/* The inside of a Comparator, for this folder only. */
#pragma once

#include "compare/comparison.h"
#include "compare/values_file.h"

struct Comparator {
  Tolerance tolerance;
  GStrv only, ignore; /* never NULL */
  json_t *sites;    /* "ARGUMENT FORMAT" -> {"type", "file", "line"}, where all such sites agree */
  json_t *unstable; /* see unstable.h */
  json_t *types;    /* see known_types.h */
  bool lists_equal;
};

/* Whether the user's globs leave in the output `name`, or its part `id`, such as "name[3]". */
bool comparator_selects(const Comparator *comparator, const char *name, const char *id);
/* Whether any glob could tell one part of an output from another. */
bool comparator_selects_parts(const Comparator *comparator);
/* What the facts say of a series, or NULL. */
const json_t *comparator_site(const Comparator *comparator, const Series *series);
