#include "matrix/references.h"

static References *climb(const Experiment *experiment, const Case *which, char *const *environment,
                         const GArray *pairs, Comparator *comparator, GError **error) {
  if (!experiment->shadow_compiler)
    return references_new();
  ProgramSpec spec = {experiment->shadow_compiler, which->kernel->source, .kernel = which->kernel};
  const Build *build = experiment_build(experiment, &spec);
  Workpiece pieces[UNIT_COUNT];
  for (guint i = 0; i < UNIT_COUNT; i++)
    pieces[i] = (Workpiece){.store = experiment->results->store, .unit = build->units->pdata[i]};
  LadderRequest request = {.engine = experiment->engine,
                           .build = build,
                           .environment = environment,
                           .candidate = {.pieces = pieces},
                           .pairs = (const TrialPair *)pairs->data,
                           .pair_count = pairs->len,
                           .comparator = comparator,
                           .choice = USE_WIDE_AND_MPFR};
  g_autoptr(References) ladder = ladder_climb(&request, error);
  if (!ladder || !ladder->failure)
    return g_steal_pointer(&ladder);
  fail(error, "%s", ladder->failure);
  return NULL;
}

bool case_references(const Experiment *experiment, const Case *which, const GArray *pairs,
                     Comparator *comparator, References *by_kind[REFERENCE_KIND_COUNT],
                     GError **error) {
  g_autofree char *setting = case_setting(which);
  char *environment[] = {setting, NULL};
  by_kind[REFERENCE_STABLE] = references_new();
  ProgramSpec stable = {experiment->design->compilers->pdata[0], which->kernel->stable,
                        .kernel = which->kernel};
  if (stable.source) {
    g_autoptr(Trial) trial =
        experiment_try(experiment, &stable, (TrialRequest){.environment = environment}, error);
    if (!trial) {
      g_prefix_error(error, "the stable reference: ");
      return false;
    }
    references_add(by_kind[REFERENCE_STABLE], (Reference){.kind = REFERENCE_STABLE}, trial);
  }
  const References *ladder = by_kind[REFERENCE_MPFR] =
      climb(experiment, which, environment, pairs, comparator, error);
  by_kind[REFERENCE_WIDE] = references_new();
  for (guint i = 0; ladder && i < ladder->list->len; i++) {
    Reference step = g_array_index(ladder->list, Reference, i);
    if (step.kind == REFERENCE_WIDE)
      references_add(by_kind[REFERENCE_WIDE], step, ladder->trials->pdata[i]);
  }
  return ladder != NULL;
}
