#include "explain/baseline.h"

#include "explain/restated.h"
#include "support/progress.h"

/* Another build may lack the plugin, or have inlined the assertions. */
Observed baseline_observed(const ExplainOptions *options, const Engine *other) {
  return (Observed){options->returns, .assertions = !other};
}

static bool build_sides(Baseline *baseline, const Engine *engine, const Engine *other,
                        const ExplainOptions *options, GError **error) {
  Side **sides = baseline->sides;
  Observed observed = baseline_observed(options, other);
  sides[CANDIDATE] = side_as_built(engine, observed, error);
  if (!sides[CANDIDATE])
    return false;
  sides[BASELINE] =
      other ? side_as_built(other, observed, error) : side_strict(engine, observed, 0, error);
  unsigned units = side_unit_count(sides[CANDIDATE]);
  baseline->contrast = (Contrast){.sides = {sides[0], sides[1]}};
  if (!sides[BASELINE] || !contrast_describe(&baseline->contrast, error))
    return false;
  for (unsigned i = 0; i < units; i++)
    if (baseline->contrast.facts[i])
      comparator_add_sites(baseline->comparator, baseline->contrast.facts[i]->outputs);
  return true;
}

static SideBuild build_of(Engine *engine, const Side *side) {
  return (SideBuild){engine, side->objects, &side->link, side->strict};
}

Baseline *baseline_establish(Engine *engine, Engine *other, const ExplainOptions *options,
                             const Caution *caution, GError **error) {
  g_autoptr(Baseline) baseline = g_new0(Baseline, 1);
  baseline->comparator = comparator_new(options->tolerance, options->only, options->ignore);
  if (options->baseline_run)
    comparator_set_commands(baseline->comparator, options->baseline_run, options->run);
  comparator_set_goal(baseline->comparator, options->goal);
  progress_step("building the baseline");
  if (!build_sides(baseline, engine, other, options, error))
    return NULL;
  progress_step("repeating both builds");
  RepeatsRequest request = {.baseline = build_of(other ? other : engine, baseline->sides[BASELINE]),
                            .candidate = build_of(engine, baseline->sides[CANDIDATE]),
                            .timeout = options->timeout,
                            .returns = options->returns,
                            .least_runs = caution->least_runs,
                            .varying_runs = caution->varying_runs};
  baseline->repeats = repeats_run(baseline->comparator, &request, error);
  if (!baseline->repeats)
    return NULL;
  baseline->contrast.runs[BASELINE] = baseline->repeats->baseline;
  baseline->contrast.runs[CANDIDATE] = baseline->repeats->candidate;
  comparator_set_goal(baseline->comparator,
                      comparator_goal_for(baseline->comparator,
                                          baseline->repeats->baseline->observation,
                                          baseline->repeats->candidate->observation));
  baseline->contrast.goal = goal_of(baseline->comparator, NULL);
  baseline->restated =
      restated_leave_out(&baseline->contrast, baseline->comparator, options, error);
  return baseline->restated ? g_steal_pointer(&baseline) : NULL;
}

void baseline_free(Baseline *baseline) {
  g_clear_pointer(&baseline->repeats, repeats_free);
  for (SideIndex side = 0; side < SIDE_COUNT; side++)
    g_clear_pointer(&baseline->sides[side], side_free);
  g_free((gpointer)baseline->contrast.facts);
  g_strfreev(baseline->restated);
  comparator_free(baseline->comparator);
  g_free(baseline);
}

bool baseline_deviates(const Baseline *baseline) {
  const Contrast *contrast = &baseline->contrast;
  return contrast_runs_differ(contrast, contrast->runs[BASELINE], contrast->runs[CANDIDATE]);
}

bool baseline_misses_goal(const Baseline *baseline) {
  const Contrast *contrast = &baseline->contrast;
  return contrast_effect(contrast, contrast->runs[BASELINE], contrast->runs[CANDIDATE]) > 0;
}

/* One reference is to serve both sides, so neither may have what its compiler alone adds. NULL
 * for a strict side. */
static Workpiece *pieces_for_reference(const Contrast *contrast, SideIndex index) {
  const Side *side = contrast->sides[index];
  Workpiece *pieces =
      side->strict ? NULL : g_memdup2(side->pieces, side_unit_count(side) * sizeof *pieces);
  for (unsigned i = 0; pieces && !contrast->sides[BASELINE]->strict && i < side_unit_count(side);
       i++)
    pieces[i].also_off = BMOA_KEPT_BY_STRICT;
  return pieces;
}

static LadderSide ladder_side_of(const Contrast *contrast, SideIndex index,
                                 const Workpiece *pieces) {
  const Side *side = contrast->sides[index];
  const Trial *run = contrast->runs[index];
  bool has_own_pace = !contrast->sides[BASELINE]->strict && run->status.end == RUN_EXITED;
  return (LadderSide){.pieces = pieces,
                      .link = &side->link,
                      .engine = side->engine,
                      .run = has_own_pace ? run : NULL};
}

/* What a LadderRequest points to. */
typedef struct {
  TrialPair pair;
  Workpiece *pieces[SIDE_COUNT];
} RequestParts;

static void request_parts_clear(RequestParts *parts) {
  g_free(parts->pieces[BASELINE]);
  g_free(parts->pieces[CANDIDATE]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RequestParts, request_parts_clear)

static LadderRequest request_of(const Baseline *baseline, const ExplainOptions *options,
                                RequestParts *parts) {
  const Contrast *contrast = &baseline->contrast;
  parts->pair = (TrialPair){contrast->runs[BASELINE], contrast->runs[CANDIDATE]};
  for (SideIndex side = 0; side < SIDE_COUNT; side++)
    parts->pieces[side] = pieces_for_reference(contrast, side);
  return (LadderRequest){.engine = contrast->sides[CANDIDATE]->engine,
                         .launched = options->launched,
                         .candidate = ladder_side_of(contrast, CANDIDATE, parts->pieces[CANDIDATE]),
                         .baseline = ladder_side_of(contrast, BASELINE, parts->pieces[BASELINE]),
                         .pairs = &parts->pair,
                         .pair_count = 1,
                         .comparator = baseline->comparator,
                         .choice = options->reference,
                         .bits = options->reference_bits,
                         .stable = options->stable};
}

References *baseline_references(const Baseline *baseline, const ExplainOptions *options,
                                GError **error) {
  if (!baseline_deviates(baseline))
    return references_new();
  g_auto(RequestParts) parts = {0};
  LadderRequest request = request_of(baseline, options, &parts);
  return ladder_climb(&request, error);
}

Blame *baseline_blame(const Baseline *baseline, const ExplainOptions *options,
                      const References *references, GError **error) {
  g_auto(RequestParts) parts = {0};
  LadderRequest request = request_of(baseline, options, &parts);
  return blame_find(&request, references, error);
}
