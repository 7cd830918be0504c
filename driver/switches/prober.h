/* Tries plans on both sides: by real builds, or in a screening build. */
#pragma once

#include "switches/contrast.h"

/* A piece of the program that a prober can switch without the rest. */
typedef struct {
  /* These three are NULL for the whole program. */
  const Function *entry;
  GPtrArray *members; /* of Function: the entry, and the helpers that go with it */
  Scope *scope;
  unsigned instructions;
  BmoaMechanisms rewrote;
} Part;

/* The plan holds in `parts`, an array of Part. In the others everything is off. */
typedef struct {
  Plan *plan; /* or NULL */
  GPtrArray *parts;
} Probe;

/* An array of Probe, which owns what they point to. */
GArray *probes_new(void);
/* Takes `plan`. */
void probes_add(GArray *probes, Plan *plan, GPtrArray *parts);

typedef struct Prober Prober;
struct Prober {
  const Contrast *contrast;
  const Catalog *catalog;
  gint64 deadline;  /* of searches that use it */
  GPtrArray *parts; /* of Part: those in which the deviation arises */
  /* Called before a batch of probes, to build what they need together; or NULL. */
  bool (*prepare)(Prober *prober, const GArray *probes, GError **error);
  /* Called from several threads. */
  Pair *(*try_one)(Prober *prober, const Probe *probe, GError **error);
  /* A cheaper way to learn that a probe has no effect, which may err; or NULL. */
  bool (*rule_out)(Prober *prober, const Probe *probe, bool *harmless, GError **error);
  void (*free)(Prober *prober);
};

/* Of Pair, one for each probe; NULL for those that the deadline has cut off, if `may_stop`. */
GPtrArray *prober_try_all(Prober *prober, const GArray *probes, bool may_stop, GError **error);
/* For searches: of double, each probe's effect, or a negative number past the deadline. */
GArray *prober_measure(Prober *prober, const GArray *probes, GError **error);
/* In `parts`, or for NULL in all of the prober's. */
Pair *prober_try(Prober *prober, const Plan *plan, GPtrArray *parts, GError **error);
/* `prober` may be NULL. */
void prober_free(Prober *prober);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prober, prober_free)

/* Compiles the suspects for each plan. It has one part. Borrows its arguments. */
Prober *prober_of_builds(const Contrast *contrast, const Catalog *catalog, gint64 deadline);
