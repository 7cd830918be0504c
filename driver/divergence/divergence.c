#include "divergence/divergence.h"

#include "divergence/first.h"
#include "divergence/library.h"
#include "divergence/replay.h"
#include "support/progress.h"

/* As a float it is about 12, and as a double about 2e6. */
enum { OTHER_FILL = 0x41 };
enum { REPEATS_WITH_THREADS = 6 };

static bool is_known(const Divergence *divergence, const Diagnosis *diagnosis) {
  FOR_EACH (const Origin, origin, divergence->origins)
    if (sign_table[origin->diagnosis.sign].cause == sign_table[diagnosis->sign].cause &&
        diagnosis_site(&origin->diagnosis) == diagnosis_site(diagnosis))
      return true;
  return false;
}

static void note_unexplained(Divergence *divergence, const char *reason) {
  if (!divergence->unexplained)
    divergence->unexplained = g_strdup(reason);
}

/* Takes references to the origin's runs. Where it has none, it gets the sides'. */
static void add_origin(Divergence *divergence, const TracedPair *pair, Origin origin) {
  if (is_known(divergence, &origin.diagnosis))
    return;
  for (SideIndex side = 0; side < SIDE_COUNT; side++) {
    origin.fills[side] = pair->fills[side];
    origin.runs[side] =
        trial_ref(origin.runs[side] && !is_of_one_build(pair) ? origin.runs[side]
                                                              : pair->contrast->runs[side]);
    origin.proof[side] = origin.proof[side] ? trial_ref(origin.proof[side]) : NULL;
  }
  g_array_append_val(divergence->origins, origin);
  Cause cause = sign_table[origin.diagnosis.sign].cause;
  divergence->causes |= 1U << cause;
  divergence->is_undefined |= cause_table[cause].sanitizer != NULL;
  divergence->reads_unset_memory |= cause == CAUSE_UNINITIALIZED_VALUE;
}

static bool find_written_output(Divergence *divergence, const TracedPair *pair,
                                const GPtrArray *replays, GError **error) {
  Origin origin = {0};
  if (!diagnose_outputs(pair, replays, &origin.diagnosis, error))
    return false;
  if (origin.diagnosis.sign != SIGN_WRITTEN)
    return true;
  add_origin(divergence, pair, origin);
  g_free(divergence->unexplained);
  divergence->unexplained =
      g_strdup("what the library writes goes straight to an output, so no replay can confirm it");
  return true;
}

static Origin origin_of(const TracedPair *pair, const Replays *replays, const Entry *entry) {
  Origin origin = {.first = entry->replay->first, .runs = {entry->runs[0], entry->runs[1]}};
  if (!replays->confirms)
    return origin;
  /* Unlike a survey, the side's own run is small enough to keep as evidence. */
  Trial *surveyed = pair->surveys->of[pair->donor]->trial;
  Trial *own = pair->contrast->runs[pair->donor];
  origin.proof[pair->donor] = contrast_runs_differ(pair->contrast, own, surveyed) ? surveyed : own;
  origin.proof[other_side(pair->donor)] = replays->last;
  return origin;
}

/* Undefined behaviour that reaches only outputs on which the sides agree is not why they differ. */
static bool reaches_difference(const TracedPair *pair, const Trial *zeroed, const Trial *other) {
  Trial *const *sides = pair->contrast->runs;
  g_autoptr(json_t) between = runs_describe(pair, sides[BASELINE], sides[CANDIDATE]);
  g_autoptr(json_t) filled = runs_describe(pair, zeroed, other);
  const json_t *differing = json_object_get(between, "outputs");
  const json_t *moved = json_object_get(filled, "outputs");
  for (size_t i = 0; i < json_array_size(moved); i++)
    for (size_t j = 0; j < json_array_size(differing); j++)
      if (json_equal(json_object_get(json_array_get(moved, i), "id"),
                     json_object_get(json_array_get(differing, j), "id")))
        return true;
  return json_array_size(moved) &&
         MAX(json_array_size(moved), json_array_size(differing)) >= MAX_LISTED_OUTPUTS;
}

static bool entry_matters(const TracedPair *pair, const Entry *entry) {
  return entry->matters &&
         (!is_of_one_build(pair) || !entry->runs[BASELINE] ||
          reaches_difference(pair, entry->runs[BASELINE], entry->runs[CANDIDATE]));
}

/* A site without a cause, which a later replay covers, is mostly a part of what that one shows.
 * It stands in for the later site only if that has no cause either. */
static bool diagnose_entries(Divergence *divergence, const TracedPair *pair, const Replays *replays,
                             GError **error) {
  g_autoptr(GPtrArray) earlier = g_ptr_array_new();
  Origin covered = {0};
  FOR_EACH (const Entry, entry, replays->entries) {
    bool matters = entry_matters(pair, entry);
    Origin origin = origin_of(pair, replays, entry);
    bool is_as_found = replays->replays->pdata[earlier->len] == entry->replay ||
                       mismatch_is_self_evident(pair->sites, &origin.first);
    if (matters && !((is_as_found || replay_find_again(pair, earlier, &origin.first, error)) &&
                     diagnose(pair, earlier, &origin.first, &origin.diagnosis, error)))
      return false;
    if (matters && !entry->is_needed && !origin.diagnosis.sign) {
      covered = covered.first.site ? covered : origin;
      continue;
    }
    if (matters)
      add_origin(divergence, pair, origin.diagnosis.sign || !covered.first.site ? origin : covered);
    g_ptr_array_add(earlier, (gpointer)entry->replay);
  }
  if (covered.first.site && !replays->confirms)
    add_origin(divergence, pair, covered);
  return true;
}

/* The outputs of the pair's surveys differ. */
static bool find_origins(Divergence *divergence, const TracedPair *pair, GError **error) {
  g_autoptr(Replays) replays = replays_find(pair, error);
  if (!replays || !diagnose_entries(divergence, pair, replays, error))
    return false;
  if (replays->obstacle)
    note_unexplained(divergence, replays->obstacle);
  return !replays->is_exhausted || replays->confirms || is_of_one_build(pair) ||
         find_written_output(divergence, pair, replays->replays, error);
}

static bool survey(TracedPair *pair, Traces *surveys, GError **error) {
  g_autoptr(Order) order = order_survey(pair, NULL);
  pair->surveys = surveys;
  return order_run_both(order, surveys, error);
}

/* Runs can also differ by chance, above all those with threads. */
static bool follow_fill(const TracedPair *pair, bool *follow, GError **error) {
  const Traces *surveys = pair->surveys;
  const Trial *zeroed = surveys->of[BASELINE]->trial;
  unsigned repeats = observation_is_concurrent(zeroed->observation) ? REPEATS_WITH_THREADS : 1;
  *follow = zeroed->status.end != RUN_TIMED_OUT &&
            reaches_difference(pair, zeroed, surveys->of[CANDIDATE]->trial);
  g_autoptr(Order) order = order_new(pair, NULL);
  for (order->repeat = 1; *follow && order->repeat <= repeats; order->repeat++) {
    g_auto(Traces) again = {0};
    if (!order_run_both(order, &again, error))
      return false;
    *follow = !runs_differ(pair, zeroed, again.of[BASELINE]->trial) &&
              !runs_differ(pair, surveys->of[CANDIDATE]->trial, again.of[CANDIDATE]->trial);
  }
  return true;
}

/* A traced build sets its memory. If that changes a side's outputs, they may depend on undefined
 * behaviour: then they change again with another fill. */
static bool find_undefined(Divergence *divergence, const TracedPair *sides, SideIndex side,
                           GError **error) {
  TracedPair pair = *sides;
  pair.builds[BASELINE] = pair.builds[CANDIDATE] = sides->builds[side];
  pair.fills[CANDIDATE] = OTHER_FILL;
  pair.donor = BASELINE;
  g_auto(Traces) surveys = {0};
  bool follow = false;
  if (!survey(&pair, &surveys, error) || !follow_fill(&pair, &follow, error))
    return false;
  if (!follow)
    return true;
  divergence->is_undefined = true;
  guint known = divergence->origins->len;
  if (!find_origins(divergence, &pair, error))
    return false;
  if (divergence->origins->len == known) {
    divergence->reads_unset_memory = true;
    g_free(divergence->unexplained);
    divergence->unexplained =
        g_strdup("the outputs depend on memory that was never set, though no floating-point "
                 "operation shows where; -fsanitize=memory does");
  }
  return true;
}

static bool is_faithful(const TracedPair *pair, SideIndex side) {
  const Trial *traced = pair->surveys->of[side]->trial;
  const Trial *own = pair->contrast->runs[side];
  return pair->builds[side]->stand_in
             ? comparator_same_but_for_layout(pair->contrast->goal.comparator, own->observation,
                                              traced->observation)
             : !contrast_runs_differ(pair->contrast, own, traced);
}

static char *why_unfaithful(const Traced *traced, SideIndex side) {
  const char *compiler = strrchr(traced->side->pieces->unit->compiler->path, '/') + 1;
  return traced->stand_in
             ? g_strdup_printf("%s cannot be traced, and the compiler that stands in for it does "
                               "not give the %s's strict outputs",
                               compiler, side_names[side])
             : g_strdup_printf("tracing changes the %s's strict outputs", side_names[side]);
}

static bool compare_sides(Divergence *divergence, TracedPair *pair, GError **error) {
  progress_step("tracing both strict builds");
  g_auto(Traces) surveys = {0};
  if (!survey(pair, &surveys, error))
    return false;
  for (SideIndex side = 0; side < SIDE_COUNT && !divergence->is_undefined; side++) {
    if (is_faithful(pair, side))
      continue;
    if (!find_undefined(divergence, pair, side, error))
      return false;
    /* Several threads may well come to their sums in another order each time. */
    bool may_vary = surveys.of[side]->busy_streams > 2 && !pair->builds[side]->stand_in;
    if (!divergence->is_undefined && !may_vary) {
      divergence->unexplained = why_unfaithful(pair->builds[side], side);
      return true;
    }
  }
  if (divergence->is_undefined && divergence->by_stand_in) {
    note_unexplained(divergence, "a stand-in compiler cannot show whether the sides would agree "
                                 "without the undefined behaviour");
    return true;
  }
  /* With fewer threads, a side is likelier to repeat itself. */
  pair->donor = surveys.of[CANDIDATE]->streams->len < surveys.of[BASELINE]->streams->len ? CANDIDATE
                                                                                         : BASELINE;
  return !runs_differ(pair, surveys.of[BASELINE]->trial, surveys.of[CANDIDATE]->trial) ||
         find_origins(divergence, pair, error);
}

/* Each side folds what it would without the switch. A stand-in may fold otherwise. */
static bool compare_math_calls(Divergence *divergence, TracedPair *pair, GError **error) {
  g_auto(Traces) surveys = {0};
  if (!survey(pair, &surveys, error))
    return false;
  for (SideIndex side = 0; side < SIDE_COUNT; side++)
    if (pair->builds[side]->stand_in && !is_faithful(pair, side))
      return true;
  g_autofree guint64 *limits = site_limits_new(pair->sites, ALL_EXECUTIONS);
  g_autoptr(GArray) found = first_mismatches(pair, NULL, &surveys, limits, error);
  FOR_EACH (const TraceMismatch, call, found)
    if (call->same_operands && library_sign_of_math(pair, call) == SIGN_FOLDED)
      add_origin(divergence, pair,
                 (Origin){*call,
                          {SIGN_FOLDED, {call->details[0], call->details[1]}, {0}, {0}},
                          .fills = {0}});
  return found != NULL;
}

static bool compare_fills(Divergence *divergence, TracedPair *pair, GError **error) {
  bool has_two = pair->contrast->sides[BASELINE] != pair->contrast->sides[CANDIDATE];
  return find_undefined(divergence, pair, CANDIDATE, error) &&
         (divergence->is_undefined || !has_two ||
          find_undefined(divergence, pair, BASELINE, error));
}

typedef bool Comparison(Divergence *divergence, TracedPair *pair, GError **error);

static bool trace_sides(Divergence *divergence, TracedPair pair, Comparison *compare,
                        GError **error) {
  const char *math_policy =
      compare == compare_math_calls ? edit_strict_policy(&(Workpiece){0}) : NULL;
  progress_step("building both sides with a trace");
  const Contrast *contrast = pair.contrast;
  g_autoptr(Traced) changed = traced_build(contrast->sides[CANDIDATE], contrast->runs[CANDIDATE],
                                           math_policy, divergence->sites, error);
  g_autoptr(Traced) base = changed
                               ? traced_build(contrast->sides[BASELINE], contrast->runs[BASELINE],
                                              math_policy, divergence->sites, error)
                               : NULL;
  if (!base)
    return false;
  sites_settle(divergence->sites);
  divergence->by_stand_in = base->stand_in || changed->stand_in;
  pair.sites = divergence->sites;
  pair.builds[BASELINE] = base;
  pair.builds[CANDIDATE] = changed;
  return compare(divergence, &pair, error);
}

static void origin_clear(gpointer data) {
  Origin *origin = data;
  for (SideIndex side = 0; side < SIDE_COUNT; side++) {
    trial_unref(origin->runs[side]);
    g_clear_pointer(&origin->proof[side], trial_unref);
  }
}

static Divergence *search(TracedPair pair, Comparison *compare, GError **error) {
  g_autoptr(Divergence) divergence = g_new0(Divergence, 1);
  divergence->sites = sites_new();
  divergence->origins = g_array_new(FALSE, FALSE, sizeof(Origin));
  g_array_set_clear_func(divergence->origins, origin_clear);
  g_autoptr(GError) failure = NULL;
  if (!trace_sides(divergence, pair, compare, &failure)) {
    if (error_is(failure, ERROR_DISK_FULL)) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return NULL;
    }
    g_prefix_error(&failure, "the sides could not be traced: ");
    note_unexplained(divergence, failure->message);
  }
  if (!divergence->origins->len)
    note_unexplained(divergence, "no single operation matters to the outputs");
  return g_steal_pointer(&divergence);
}

Divergence *divergence_find(const Contrast *strict, gint64 deadline, GError **error) {
  return search((TracedPair){.contrast = strict, .deadline = deadline}, compare_sides, error);
}

static Divergence *search_whole(Contrast strict, const Contrast *whole, Comparison *compare,
                                GError **error) {
  memcpy((void *)strict.runs, (const void *)whole->runs, sizeof strict.runs);
  return search((TracedPair){.contrast = &strict}, compare, error);
}

Divergence *divergence_of_folding(const Contrast *strict, const Contrast *whole, GError **error) {
  return search_whole(*strict, whole, compare_math_calls, error);
}

Divergence *divergence_of_undefined(const Contrast *strict, const Contrast *whole, GError **error) {
  return search_whole(*strict, whole, compare_fills, error);
}

bool divergence_is_explained(const Divergence *divergence) {
  return !divergence->unexplained && !(divergence->causes & (1U << CAUSE_UNKNOWN));
}

void divergence_free(Divergence *divergence) {
  if (!divergence)
    return;
  g_array_unref(divergence->sites);
  g_array_unref(divergence->origins);
  g_free(divergence->unexplained);
  g_free(divergence);
}
