/* Gives functions of one compile the bodies that they have in other compiles of the same source. */
#pragma once

#include "variants/compile.h"

/* How the compiles of a graft inline. */
typedef enum {
  GRAFTS_NONE,
  GRAFTS_APART,   /* nothing is inlined or cloned, so a body holds only what was written in it */
  GRAFTS_AS_BUILT /* a body also holds what is inlined into it */
} Grafts;

/* What each compile of a graft needs. */
void graft_add_flags(const Unit *unit, Grafts grafts, GStrvBuilder *flags);

typedef struct {
  char *assembly;
  GPtrArray *functions; /* the labels of those to take */
} Donor;

/* The assembly `host` with the functions of `donors`, an array of Donor. A body brings along its
 * constants, and the functions that the host lacks. It shares the host's variables and its other
 * functions. */
char *graft(const char *host, const GArray *donors);
