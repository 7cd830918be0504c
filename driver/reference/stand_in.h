/* Shadows need the plugin. For the compilers of a build that cannot load it, an installed clang or
 * flang stands in: it builds the same sources, with those of the flags that it accepts. */
#pragma once

#include "reference/ladder.h"

typedef struct {
  Build *build;
  LadderSide side; /* of that build */
} StandIn;

/* `side` is one of `build`. Fails if no compiler can stand in, or it cannot make the modules. */
StandIn *stand_in_new(const Build *build, const LadderSide *side, GError **error);
/* Tells the comparator what only the plugin sees: the types that printf's arguments had. */
void stand_in_describe_outputs(const StandIn *stand_in, Comparator *comparator);
void stand_in_free(StandIn *stand_in);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StandIn, stand_in_free)
