#include "switches/contrast.h"

#include "support/files.h"
#include "support/parallel.h"

static double largest_difference(const Goal *goal, const Trial *base, const Trial *changed) {
  return comparator_distance(goal->comparator, base->observation, changed->observation)
      .largest_relative;
}

static double other_end(const Goal *goal, const Trial *base, const Trial *changed) {
  return comparator_ends_differ(goal->comparator, base->observation, changed->observation);
}

static double digits_lost(const Goal *goal, const Trial *base, const Trial *changed) {
  return comparator_digits_lost(goal->comparator, base->observation, changed->observation,
                                array_start(goal->references), goal->references->len);
}

Goal goal_of(const Comparator *comparator, const GArray *references) {
  GoalKind kind = comparator_goal(comparator);
  return (Goal){kind == GOAL_PASS       ? other_end
                : kind == GOAL_ACCURACY ? digits_lost
                                        : largest_difference,
                comparator, references, false};
}

bool contrast_runs_differ(const Contrast *contrast, const Trial *a, const Trial *b) {
  return strcmp(a->folder, b->folder) != 0 &&
         !comparator_same(contrast->goal.comparator, a->observation, b->observation);
}

typedef struct {
  const Goal *goal;
  const Trial *base, *changed;
} Measurement;

static void *measure(void *data, GError **error G_GNUC_UNUSED) {
  const Measurement *wanted = data;
  double effect = wanted->goal->effect(wanted->goal, wanted->base, wanted->changed);
  return g_memdup2(&effect, sizeof effect);
}

/* Comparing millions of values takes seconds, and most probes end in a run that is known. */
double contrast_effect(const Contrast *contrast, const Trial *base, const Trial *changed) {
  const Goal *goal = &contrast->goal;
  if (strcmp(base->folder, changed->folder) == 0)
    return 0;
  Measurement wanted = {goal, goal->is_mirrored ? changed : base,
                        goal->is_mirrored ? base : changed};
  g_autofree char *rules = comparator_digest(goal->comparator);
  g_autofree char *key =
      g_strdup_printf("effect %s %s %s", rules, wanted.base->folder, wanted.changed->folder);
  return *(double *)store_remember(base->engine->store, key, measure, &wanted, g_free, NULL);
}

bool contrast_has_same_units(const Contrast *contrast) {
  const Side *baseline = contrast->sides[BASELINE];
  const Side *candidate = contrast->sides[CANDIDATE];
  bool same = side_unit_count(baseline) == side_unit_count(candidate);
  for (unsigned i = 0; same && i < side_unit_count(candidate); i++)
    same = unit_path(baseline->pieces[i].unit) == unit_path(candidate->pieces[i].unit);
  return same;
}

typedef struct {
  Contrast *contrast;
  bool asks_baseline;
} Describing;

static bool describe_unit(unsigned unit, void *data, GError **error) {
  const Describing *work = data;
  const Facts **facts = &work->contrast->facts[unit];
  const Side *side = work->contrast->sides[CANDIDATE];
  if (!side->switches[unit]->describe(&side->pieces[unit], facts, error))
    return false;
  side = work->contrast->sides[BASELINE];
  return *facts || !work->asks_baseline ||
         side->switches[unit]->describe(&side->pieces[unit], facts, error);
}

bool contrast_describe(Contrast *contrast, GError **error) {
  unsigned units = side_unit_count(contrast->sides[CANDIDATE]);
  contrast->facts = g_new0(const Facts *, units);
  Describing work = {contrast, contrast_has_same_units(contrast)};
  return parallel_for(units, describe_unit, &work, error);
}

BmoaMechanisms contrast_also_off(const Contrast *contrast) {
  const Side *strict = contrast->strict[BASELINE];
  return (strict ? strict : contrast->sides[BASELINE])->pieces->also_off;
}

bool contrast_stops_early(const Contrast *contrast) {
  const RunStatus *base = observation_status(contrast->runs[BASELINE]->observation);
  const RunStatus *changed = observation_status(contrast->runs[CANDIDATE]->observation);
  return run_status_passes(base) && changed->end != RUN_TIMED_OUT && changed->code != 0;
}

static void pair_clear(gpointer data) {
  Pair *pair = data;
  for (SideIndex side = 0; side < SIDE_COUNT; side++)
    g_clear_pointer(&pair->runs[side], trial_unref);
  g_clear_pointer(&pair->screened, g_ptr_array_unref);
}

Pair *pair_new(const Contrast *contrast, Trial *base, Trial *changed) {
  g_autoptr(Pair) pair = g_atomic_rc_box_new0(Pair);
  *pair = (Pair){.runs = {[BASELINE] = base, [CANDIDATE] = changed}};
  if (!base || !changed)
    return NULL;
  pair->effect = contrast_effect(contrast, base, changed);
  return g_steal_pointer(&pair);
}

Pair *pair_about(const Pair *pair, GPtrArray *symbols) {
  Pair copy = {
      {trial_ref(pair->runs[0]), trial_ref(pair->runs[1])}, pair->effect, g_ptr_array_ref(symbols)};
  return g_atomic_rc_box_dup(sizeof copy, &copy);
}

Pair *pair_ref(Pair *pair) {
  return g_atomic_rc_box_acquire(pair);
}

void pair_unref(Pair *pair) {
  if (pair)
    g_atomic_rc_box_release_full(pair, pair_clear);
}

Pair *contrast_try(const Contrast *contrast, const Variant *variant, GError **error) {
  const Side *baseline = contrast->sides[BASELINE];
  Trial *base =
      baseline->strict ? trial_ref(contrast->runs[BASELINE]) : side_try(baseline, variant, error);
  return pair_new(contrast, base,
                  base ? side_try(contrast->sides[CANDIDATE], variant, error) : NULL);
}

typedef struct {
  Survey relaxed, reduced;
  bool is_reduced;
} UnitSurvey;

typedef struct {
  const Contrast *contrast;
  const bool *suspects;
  BmoaMechanisms off;
  UnitSurvey *surveys; /* for each unit, one for each side */
} Surveying;

static bool is_surveyed(const Surveying *work, unsigned index) {
  return work->suspects[index / SIDE_COUNT] && !work->contrast->sides[index % SIDE_COUNT]->strict;
}

static bool survey_unit(unsigned index, void *data, GError **error) {
  const Surveying *work = data;
  const Side *side = work->contrast->sides[index % SIDE_COUNT];
  const Switches *switches = side->switches[index / SIDE_COUNT];
  const Workpiece *piece = &side->pieces[index / SIDE_COUNT];
  UnitSurvey *survey = &work->surveys[index];
  BmoaMechanisms also = contrast_also_off(work->contrast);
  if (!is_surveyed(work, index))
    return true;
  if (!switches->survey(piece, 0, also, &survey->relaxed, error))
    return false;
  BmoaMechanisms off = work->off & survey->relaxed.by_flag;
  survey->is_reduced = off != 0;
  if (off && !switches->survey(piece, off, also, &survey->reduced, error))
    return false;
  survey->relaxed.of_baseline = survey->reduced.of_baseline = index % SIDE_COUNT == BASELINE;
  return true;
}

Catalog *contrast_survey(const Contrast *contrast, const bool *suspects, BmoaMechanisms off,
                         GError **error) {
  unsigned units = side_unit_count(contrast->sides[CANDIDATE]);
  g_autofree UnitSurvey *surveys = g_new0(UnitSurvey, (size_t)units * SIDE_COUNT);
  Surveying work = {contrast, suspects, off & mechanisms_of_stage(BMOA_STAGE_FRONT_END), surveys};
  if (!parallel_for(units * SIDE_COUNT, survey_unit, &work, error))
    return NULL;
  Catalog *catalog = catalog_new(units);
  catalog->front_end_off = work.off;
  catalog->also = contrast_also_off(contrast);
  for (unsigned i = 0; i < units; i++)
    catalog_add_names(catalog, i, contrast->facts[i]);
  /* The candidate's rewrites are listed first. */
  for (unsigned turn = 0; turn < 2 * units; turn++) {
    unsigned unit = turn % units;
    for (unsigned i = (unit + 1) * SIDE_COUNT; i-- > unit * SIDE_COUNT;)
      if (is_surveyed(&work, i) && surveys[i].relaxed.by_place == (turn >= units))
        catalog_add_suspect(catalog, unit, &surveys[i].relaxed,
                            surveys[i].is_reduced ? &surveys[i].reduced : NULL);
  }
  return catalog;
}

bool contrast_link_mechanisms(const Contrast *contrast, BmoaMechanisms *enabled, GError **error) {
  *enabled = 0;
  for (SideIndex index = 0; index < SIDE_COUNT; index++) {
    const Side *side = contrast->sides[index];
    BmoaMechanisms own = 0;
    if (!flags_enabled_in_links(side->engine->store, side->engine->build, &side->link, &own, error))
      return false;
    *enabled |= own;
  }
  return true;
}

const char *contrast_source(const Contrast *contrast, unsigned unit) {
  return unit_path(contrast->sides[CANDIDATE]->pieces[unit].unit);
}

const char *contrast_short_path(const Contrast *contrast, const char *path) {
  const char *root = contrast->sides[CANDIDATE]->engine->build->root;
  return path_is_near(path, root) ? path + strlen(root) + 1 : path;
}
