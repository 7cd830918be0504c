/* Surveys a unit without the plugin: by the instructions that its compiler writes with and without
 * each mechanism, and their debug information. */
#pragma once

#include "switches/switches.h"
#include "variants/listing.h"

/* The store owns it. */
typedef struct {
  Survey survey;
  /* By a function's symbol, the mechanisms that an annotation can switch off in it. */
  GHashTable *annotatable;
  /* Lines on which the source itself asks for a fused operation, of Place. */
  GArray *fused_by_source;
} UnitListings;

const UnitListings *listings_survey(const Workpiece *piece, GError **error);

/* The symbol that the survey gives the function of a frame. */
const char *frame_symbol(const Workpiece *piece, const Frame *frame);
/* The survey's own facts of a function, which another compiler may have described; or NULL. */
const FunctionFacts *listings_function(const UnitListings *listings, const Function *function);
/* Whether contraction made the instruction. */
bool site_is_contracted(const UnitListings *listings, const Site *site);
