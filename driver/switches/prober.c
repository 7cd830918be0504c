#include "switches/prober.h"

#include "search/minimize.h"
#include "support/parallel.h"

static void probe_clear(gpointer data) {
  Probe *probe = data;
  g_array_unref(probe->plan);
  g_ptr_array_unref(probe->parts);
}

GArray *probes_new(void) {
  GArray *probes = g_array_new(FALSE, FALSE, sizeof(Probe));
  g_array_set_clear_func(probes, probe_clear);
  return probes;
}

void probes_add(GArray *probes, Plan *plan, GPtrArray *parts) {
  g_array_append_vals(probes, &(Probe){plan, g_ptr_array_ref(parts)}, 1);
}

typedef struct {
  Prober *prober;
  const GArray *probes;
  gint64 deadline;
  GPtrArray *pairs; /* or else: */
  GArray *effects;
} Batch;

static bool try_at(unsigned index, void *data, GError **error) {
  const Batch *batch = data;
  Prober *prober = batch->prober;
  const Probe *probe = &g_array_index(batch->probes, Probe, index);
  bool harmless = false;
  if (deadline_has_passed(batch->deadline))
    return true;
  if (batch->effects && prober->rule_out && !prober->rule_out(prober, probe, &harmless, error))
    return false;
  g_autoptr(Pair) pair = harmless ? NULL : prober->try_one(prober, probe, error);
  if (batch->effects)
    g_array_index(batch->effects, double, index) = pair ? pair->effect : 0;
  else if (pair)
    batch->pairs->pdata[index] = pair_ref(pair);
  return harmless || pair;
}

static bool run_batch(Batch *batch, GError **error) {
  Prober *prober = batch->prober;
  return deadline_has_passed(batch->deadline) ||
         ((!prober->prepare || prober->prepare(prober, batch->probes, error)) &&
          parallel_for(batch->probes->len, try_at, batch, error));
}

GPtrArray *prober_try_all(Prober *prober, const GArray *probes, bool may_stop, GError **error) {
  g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func((GDestroyNotify)pair_unref);
  g_ptr_array_set_size(pairs, (gint)probes->len);
  return run_batch(&(Batch){prober, probes, may_stop ? prober->deadline : 0, pairs, NULL}, error)
             ? g_steal_pointer(&pairs)
             : NULL;
}

GArray *prober_measure(Prober *prober, const GArray *probes, GError **error) {
  g_autoptr(GArray) effects = g_array_new(FALSE, FALSE, sizeof(double));
  while (effects->len < probes->len)
    g_array_append_vals(effects, &(double){-1}, 1);
  return run_batch(&(Batch){prober, probes, prober->deadline, NULL, effects}, error)
             ? g_steal_pointer(&effects)
             : NULL;
}

Pair *prober_try(Prober *prober, const Plan *plan, GPtrArray *parts, GError **error) {
  g_autoptr(GArray) probes = probes_new();
  probes_add(probes, plan_join(plan, NULL), parts ? parts : prober->parts);
  g_autoptr(GPtrArray) pairs = prober_try_all(prober, probes, false, error);
  return pairs ? pair_ref(pairs->pdata[0]) : NULL;
}

void prober_free(Prober *prober) {
  if (prober)
    prober->free(prober);
}

typedef struct {
  const Catalog *catalog;
  const Plan *plan;
} RealBuild;

static bool choose_by_plan(const Side *side, unsigned unit, const void *data, const Object **object,
                           GError **error) {
  const RealBuild *build = data;
  Workplace place = {&side->pieces[unit], build->catalog, unit};
  return !build->catalog->units[unit].suspect ||
         side->switches[unit]->probe(&place, build->plan, object, error);
}

static Pair *try_build(Prober *prober, const Probe *probe, GError **error) {
  Variant variant = {choose_by_plan, &(RealBuild){prober->catalog, probe->plan},
                     .link_off = plan_mechanisms_in(probe->plan, NULL)};
  return contrast_try(prober->contrast, &variant, error);
}

static void free_builds(Prober *prober) {
  g_ptr_array_unref(prober->parts);
  g_free(prober);
}

Prober *prober_of_builds(const Contrast *contrast, const Catalog *catalog, gint64 deadline) {
  Prober prober = {contrast,
                   catalog,
                   deadline,
                   g_ptr_array_new_with_free_func(g_free),
                   .try_one = try_build,
                   .free = free_builds};
  Part whole = {.instructions = catalog->instructions, .rewrote = catalog->rewrote};
  g_ptr_array_add(prober.parts, g_memdup2(&whole, sizeof whole));
  return g_memdup2(&prober, sizeof prober);
}
