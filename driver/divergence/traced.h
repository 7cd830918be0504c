/* A strict side, built with a trace. A stand-in builds it for a compiler without the plugin. */
#pragma once

#include "divergence/sites.h"
#include "reference/stand_in.h"
#include "switches/side.h"

typedef struct {
  const Side *side;
  const Trial *plain; /* the side's run without a trace */
  StandIn *stand_in;  /* or NULL */
  const Object **objects;
  GStrv link_flags;
} Traced;

/* Adds its sites to `sites`. For `math_policy`, see edit_trace. */
Traced *traced_build(const Side *side, const Trial *plain, const char *math_policy, Sites *sites,
                     GError **error);
void traced_free(Traced *traced);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Traced, traced_free)

/* `order` holds a BmoaTraceOrder. Each `repeat` is a run of its own. */
Trial *traced_run(const Traced *traced, GBytes *order, unsigned repeat, GError **error);
