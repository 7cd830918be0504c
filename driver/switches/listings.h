/* Surveys a unit without the plugin: by the instructions that its compiler writes with and without
 * each mechanism, and their debug information. */
#pragma once

#include "switches/authors.h"
#include "switches/switches.h"

/* The store owns it. */
typedef struct {
  Survey survey;
  /* By a function's symbol, the mechanisms that an annotation can switch off in it. */
  GHashTable *annotatable;
  /* Lines on which the source itself asks for a fused operation, of Place. */
  GArray *fused_by_source;
  Authors *authors;
} UnitListings;

/* Its rewrites include those of the front end's mechanisms in `front_end`. `also` is as for
 * a survey of Switches. */
const UnitListings *listings_survey(const Workpiece *piece, BmoaMechanisms front_end,
                                    BmoaMechanisms also, GError **error);

/* The survey's own facts of a function, which another compiler may have described; or NULL. */
const FunctionFacts *listings_function(const UnitListings *listings, const Function *function);
/* Where the instruction was written, if contraction made it; or NULL. */
const Frame *contracted_at(const UnitListings *listings, const Workpiece *piece, const Site *site);
