#include "explain/legs.h"

#include "explain/alike.h"
#include "support/parallel.h"
#include "support/progress.h"

static bool differs(const Contrast *contrast) {
  return contrast->sides[BASELINE] &&
         contrast_effect(contrast, contrast->runs[BASELINE], contrast->runs[CANDIDATE]) > 0;
}

/* The strict build of a side may be the other side. */
static const Side *strict_side_of(Legs *legs, SideIndex index, GError **error) {
  const Side *side = legs->whole->sides[index];
  const Side *baseline = legs->whole->sides[BASELINE];
  if (baseline->strict && baseline->engine == side->engine)
    return baseline;
  progress_step("building the %s strictly", side_names[index]);
  return legs->built[index] =
             side_strict(side->engine, (Observed){side->pieces->returns, false}, 0, error);
}

static bool run_strict_side(unsigned index, void *data, GError **error) {
  Legs *legs = data;
  legs->middle.runs[index] = legs->built[index] ? side_run(legs->built[index], error)
                                                : trial_ref(legs->whole->runs[BASELINE]);
  return legs->middle.runs[index] != NULL;
}

static bool have_same_objects(const Contrast *contrast) {
  if (!contrast_has_same_units(contrast))
    return false;
  g_autofree bool *differ = units_that_differ(contrast);
  return !memchr(differ, true, side_unit_count(contrast->sides[CANDIDATE]));
}

static size_t count_differences(const Contrast *contrast, Trial *const *runs) {
  return comparator_distance(contrast->goal.comparator, runs[BASELINE]->observation,
                             runs[CANDIDATE]->observation)
      .count;
}

/* What strict keeps may be why two strict builds disagree. Builds without it take their place if
 * that changes a run, and parts no more outputs: a call that both sides fold hides their libraries.
 */
static bool tighten_strict(Legs *legs, GError **error) {
  progress_step("building both sides without folded calls and excess precision");
  Contrast *middle = &legs->middle;
  Side *sides[SIDE_COUNT] = {NULL};
  Trial *runs[SIDE_COUNT] = {NULL};
  g_autoptr(GError) problem = NULL;
  bool changes = false;
  for (SideIndex index = 0; index < SIDE_COUNT && !problem; index++) {
    const Side *side = middle->sides[index];
    sides[index] = side_strict(side->engine, (Observed){side->pieces->returns, false},
                               BMOA_KEPT_BY_STRICT, &problem);
    runs[index] = sides[index] ? side_run(sides[index], &problem) : NULL;
    changes |= runs[index] && contrast_effect(middle, middle->runs[index], runs[index]) > 0;
  }
  bool adopts = runs[BASELINE] && runs[CANDIDATE] && changes &&
                count_differences(middle, runs) <= count_differences(middle, middle->runs);
  for (SideIndex index = 0; index < SIDE_COUNT; index++) {
    g_clear_pointer(adopts ? &middle->runs[index] : &runs[index], trial_unref);
    g_clear_pointer(adopts ? &legs->built[index] : &sides[index], side_free);
    if (!adopts)
      continue;
    middle->sides[index] = legs->built[index] = sides[index];
    middle->runs[index] = runs[index];
  }
  if (!problem || error_is(problem, ERROR_TOOL))
    return true;
  g_propagate_error(error, g_steal_pointer(&problem));
  return false;
}

static bool go_through_strict(Legs *legs, GError **error) {
  const Contrast *whole = legs->whole;
  Contrast *middle = &legs->middle;
  *middle = (Contrast){.goal = whole->goal, .facts = whole->facts};
  for (SideIndex index = 0; index < SIDE_COUNT; index++) {
    middle->sides[index] = strict_side_of(legs, index, error);
    if (!middle->sides[index])
      return false;
  }
  if (!parallel_for(SIDE_COUNT, run_strict_side, legs, error))
    return false;
  if (differs(middle) && !have_same_objects(middle) && !tighten_strict(legs, error))
    return false;
  legs->middle_differs = differs(middle);
  for (SideIndex index = 0; index < SIDE_COUNT; index++)
    if (!whole->sides[index]->strict)
      legs->ends[index] = (Contrast){.sides = {middle->sides[index], whole->sides[index]},
                                     .runs = {middle->runs[index], whole->runs[index]},
                                     .goal = whole->goal};
  legs->ends[BASELINE].goal.is_mirrored = true;
  return true;
}

typedef struct {
  Legs *legs;
  const ExplainOptions *options;
  gint64 start;
} Work;

/* The legs share one budget. */
static double budget_left(const Work *work) {
  double spent = (double)(g_get_monotonic_time() - work->start) / G_USEC_PER_SEC;
  return work->options->budget > 0 ? MAX(work->options->budget - spent, G_MINDOUBLE) : 0;
}

/* Puts each culprit back into the cure, and sees whose run changes. */
static bool find_changed_sides(Leg *leg, GError **error) {
  const Culprits *culprits = leg->attribution->culprits;
  Prober *builds = leg->attribution->broad->builds;
  if (!culprits || !culprits->complete)
    return true;
  guint count = MIN(culprits->list->len, FEW_CULPRITS);
  g_autoptr(GArray) probes = probes_new();
  for (guint i = 0; i < count && g_array_index(culprits->list, Culprit, i).function; i++)
    probes_add(probes, culprits_plan(culprits, &g_array_index(culprits->list, Culprit, i)),
               builds->parts);
  g_autoptr(Plan) cure = culprits_plan(culprits, NULL);
  g_autoptr(Pair) cured = probes->len ? prober_try(builds, cure, NULL, error) : NULL;
  g_autoptr(GPtrArray) pairs = cured ? prober_try_all(builds, probes, false, error) : NULL;
  for (guint i = 0; pairs && i < pairs->len; i++)
    for (SideIndex side = 0; side < SIDE_COUNT; side++)
      if (contrast_runs_differ(builds->contrast, cured->runs[side],
                               ((const Pair *)pairs->pdata[i])->runs[side]))
        leg->changed_sides[i] |= 1U << side;
  return pairs || !probes->len;
}

static bool add_leg(const Work *work, SideIndex side, const Contrast *contrast, GError **error) {
  ExplainOptions options = *work->options;
  options.budget = budget_left(work);
  Leg leg = {side, .attribution = attribute(contrast, &options, error)};
  if (!leg.attribution)
    return false;
  bool found = side != SIDE_COUNT || find_changed_sides(&leg, error);
  g_array_append_val(work->legs->outer, leg);
  return found;
}

static bool explain_outer_legs(const Work *work, GError **error) {
  Legs *legs = work->legs;
  const Contrast *whole = legs->whole;
  bool has_one_cure = !legs->middle_differs && contrast_has_same_units(whole);
  /* What the sides do alike then drops out of the search by itself. */
  if (has_one_cure && differs(&legs->ends[BASELINE]) && differs(&legs->ends[CANDIDATE])) {
    Contrast both = *whole;
    both.whole = whole;
    both.strict_run = legs->middle.runs[CANDIDATE];
    for (SideIndex index = 0; index < SIDE_COUNT; index++)
      both.strict[index] = legs->middle.sides[index];
    return add_leg(work, SIDE_COUNT, &both, error);
  }
  /* One program, run in two ways: the compiler has done the same to both. */
  if (legs->middle_differs && have_same_objects(whole) &&
      legs->middle.sides[BASELINE]->link.off == legs->middle.sides[CANDIDATE]->link.off)
    return true;
  for (SideIndex index = SIDE_COUNT; index-- > 0;) {
    Contrast *ends = &legs->ends[index];
    ends->whole = has_one_cure && legs->ends[!index].sides[BASELINE] ? whole : NULL;
    ends->is_partial = !has_one_cure;
    if (differs(ends) && !(contrast_describe(ends, error) && add_leg(work, index, ends, error)))
      return false;
  }
  return true;
}

static bool has_cause(const Leg *leg) {
  return attribution_supported(leg->attribution->pairs->results) ||
         leg->attribution->broad->leftover;
}

static void drop_what_is_alike(Legs *legs) {
  if (legs->outer->len < SIDE_COUNT)
    return;
  const Leg *both = array_start(legs->outer);
  bool had_cause[] = {has_cause(&both[0]), has_cause(&both[1])};
  legs->alike = alike_drop(both[0].attribution, both[1].attribution, !legs->middle_differs);
  for (guint i = SIDE_COUNT; i-- > 0;) {
    if (had_cause[i] && !has_cause(&g_array_index(legs->outer, Leg, i)))
      g_array_remove_index(legs->outer, i);
  }
}

static bool can_be_mixed(const Contrast *middle) {
  g_autofree char *processor = side_processor(middle->sides[BASELINE]);
  g_autofree char *other_processor = side_processor(middle->sides[CANDIDATE]);
  return g_str_equal(processor, other_processor) && contrast_has_same_units(middle) &&
         !have_same_objects(middle);
}

/* Where a trace finds nothing, mixing the strict sides' objects may still name a file. */
static bool explain_middle(const Work *work, GError **error) {
  Legs *legs = work->legs;
  double budget = budget_left(work);
  gint64 deadline = budget > 0 ? g_get_monotonic_time() + (gint64)(budget * G_USEC_PER_SEC) : 0;
  legs->divergence = divergence_find(&legs->middle, deadline, error);
  if (!legs->divergence || legs->divergence->origins->len || legs->divergence->is_undefined ||
      !can_be_mixed(&legs->middle))
    return legs->divergence != NULL;
  legs->middle_suspects = suspects_find(&legs->middle, deadline, error);
  if (!legs->middle_suspects || work->options->depth == DEPTH_MECHANISM)
    return legs->middle_suspects != NULL;
  legs->middle_files = suspects_files(&legs->middle, legs->middle_suspects, error);
  return legs->middle_files != NULL;
}

/* Lanes alone change no result of a program that is well defined, unless a pragma allows it. */
static bool may_be_undefined(const Leg *leg) {
  const Attribution *attribution = leg->attribution;
  return attribution_is_complete(attribution) &&
         (attribution_contradiction(attribution) ||
          !(attribution_causes(attribution->pairs->results) & ~BMOA_ONLY(BMOA_VECTORIZATION)));
}

/* Strict builds may agree on what is undefined, and a switch then only picks among its outcomes. */
static bool look_for_undefined(Legs *legs, bool is_in_doubt, GError **error) {
  FOR_EACH (const Leg, leg, legs->outer)
    is_in_doubt |= may_be_undefined(leg);
  if (is_in_doubt && !legs->divergence) {
    legs->divergence = divergence_of_undefined(&legs->middle, legs->whole, error);
    if (!legs->divergence)
      return false;
    if (!legs->divergence->is_undefined)
      g_clear_pointer(&legs->divergence, divergence_free);
  }
  if (!legs->divergence || !legs->divergence->is_undefined)
    return true;
  if (legs->divergence->reads_unset_memory)
    g_array_set_size(legs->outer, 0);
  for (guint i = legs->outer->len; i-- > 0;) {
    Leg *leg = &g_array_index(legs->outer, Leg, i);
    if (!may_be_undefined(leg))
      continue;
    g_array_prepend_vals(legs->undefined, leg, 1);
    leg->attribution = NULL;
    g_array_remove_index(legs->outer, i);
  }
  return true;
}

static void leg_clear(gpointer leg) {
  g_clear_pointer(&((Leg *)leg)->attribution, attribution_free);
}

Legs *legs_explain(const Contrast *whole, const ExplainOptions *options, GError **error) {
  g_autoptr(Legs) legs = g_new0(Legs, 1);
  legs->whole = whole;
  legs->outer = g_array_new(FALSE, FALSE, sizeof(Leg));
  legs->undefined = g_array_new(FALSE, FALSE, sizeof(Leg));
  g_array_set_clear_func(legs->outer, leg_clear);
  g_array_set_clear_func(legs->undefined, leg_clear);
  if (!go_through_strict(legs, error))
    return NULL;
  Work work = {legs, options, g_get_monotonic_time()};
  if (legs->middle_differs && !explain_middle(&work, error))
    return NULL;
  /* Any rebuild may leave other bytes in memory that is never set. */
  if (!(legs->divergence && legs->divergence->reads_unset_memory) &&
      !explain_outer_legs(&work, error))
    return NULL;
  drop_what_is_alike(legs);
  return options->label_only || look_for_undefined(legs, false, error) ? g_steal_pointer(&legs)
                                                                       : NULL;
}

bool legs_conclude(Legs *legs, const ExplainOptions *options, bool exceeds_rounding,
                   GError **error) {
  if (exceeds_rounding && !look_for_undefined(legs, true, error))
    return false;
  FOR_EACH (const Leg, leg, legs->outer) {
    PairResults own = leg->attribution->pairs->results;
    legs->pairs.removed |= own.removed;
    legs->pairs.added |= own.added;
    legs->pairs.removal_tried |= own.removal_tried;
  }
  if (options->depth == DEPTH_MECHANISM ||
      !(attribution_supported(legs->pairs) & BMOA_ONLY(BMOA_CONSTANT_FOLDING)))
    return true;
  legs->folded = divergence_of_folding(&legs->middle, legs->whole, error);
  return legs->folded != NULL;
}

void legs_free(Legs *legs) {
  g_array_unref(legs->outer);
  g_array_unref(legs->undefined);
  divergence_free(legs->divergence);
  divergence_free(legs->folded);
  g_clear_pointer(&legs->middle_files, g_array_unref);
  g_clear_pointer(&legs->middle_suspects, suspects_free);
  for (SideIndex index = 0; index < SIDE_COUNT; index++) {
    g_free((gpointer)legs->ends[index].facts);
    g_clear_pointer(&legs->middle.runs[index], trial_unref);
    g_clear_pointer(&legs->built[index], side_free);
  }
  g_free(legs);
}

bool legs_are_complete(const Legs *legs) {
  FOR_EACH (const Leg, leg, legs ? legs->outer : NULL)
    if (!attribution_is_complete(leg->attribution))
      return false;
  return true;
}

const char *legs_contradiction(const Legs *legs) {
  FOR_EACH (const Leg, leg, legs ? legs->outer : NULL)
    if (attribution_contradiction(leg->attribution))
      return attribution_contradiction(leg->attribution);
  return NULL;
}
