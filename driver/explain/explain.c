#include "explain/claims.h"
#include "explain/first_nan.h"
#include "support/progress.h"

/* If the results do not add up, a rare instability may be why: more repeats can show it. */
enum { RUNS_IN_DOUBT = 8, MAX_ROUNDS = 8 };

const char *const depth_names[] = {"mechanism", "function", "line", "pass", NULL};

/* What one round of an analysis finds. */
typedef struct {
  Baseline *baseline;
  References *references;
  Legs *legs; /* NULL if there is nothing to attribute */
  Ledger *ledger;
} Round;

static void round_clear(Round *round) {
  ledger_free(round->ledger);
  g_clear_pointer(&round->legs, legs_free);
  g_clear_pointer(&round->references, references_free);
  g_clear_pointer(&round->baseline, baseline_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Round, round_clear)

static bool has_tolerance(Tolerance tolerance) {
  return tolerance.absolute > 0 || tolerance.relative > 0 || tolerance.ulps > 0;
}

static const char *why_unchecked(const Contrast *contrast, const ExplainOptions *options) {
  if (contrast->runs[BASELINE]->status.abandoned || contrast->runs[CANDIDATE]->status.abandoned)
    return "a process outlived the command and was ended in its sleep, perhaps before it wrote "
           "its results; let --run `wait` for it, or `kill` it if it is a daemon";
  return options->unchecked;
}

static bool is_undefined(const Round *round) {
  return round->legs && round->legs->divergence && round->legs->divergence->is_undefined;
}

static bool exceeds_rounding(const Round *round) {
  Trial *const *runs = round->baseline->contrast.runs;
  const GArray *references = round->references->list;
  return references->len &&
         comparator_exceeds_rounding(round->baseline->comparator, runs[BASELINE]->observation,
                                     runs[CANDIDATE]->observation, array_start(references),
                                     references->len);
}

/* The references come last, so that the cure does not wait for them. But digits are counted against
 * them, and a tolerance applies to a binary file only once a reference has shown what it holds. */
static bool analyse(Round *round, Engine *engine, Engine *other, const ExplainOptions *options,
                    const Caution *caution, GError **error) {
  round->baseline = baseline_establish(engine, other, options, caution, error);
  if (!round->baseline)
    return false;
  if (options->goal == GOAL_ACCURACY || has_tolerance(options->tolerance)) {
    round->references = baseline_references(round->baseline, options, error);
    if (!round->references)
      return false;
    round->baseline->contrast.goal.references = round->references->list;
  }
  bool misses_goal = baseline_misses_goal(round->baseline);
  const char *unchecked = why_unchecked(&round->baseline->contrast, options);
  if (unchecked && !misses_goal)
    return fail(error, "%s, but %s",
                baseline_deviates(round->baseline) ? "the goal seems met" : "no output differs",
                unchecked);
  if (!options->detect_only && misses_goal) {
    round->legs = legs_explain(&round->baseline->contrast, options, error);
    if (!round->legs)
      return false;
  }
  if (!round->references)
    round->references = is_undefined(round) ? references_new()
                                            : baseline_references(round->baseline, options, error);
  if (!round->references ||
      (round->legs && !legs_conclude(round->legs, options,
                                     !options->label_only && exceeds_rounding(round), error)))
    return false;
  /* No result of undefined behaviour is more accurate than another. */
  if (is_undefined(round)) {
    references_drop(round->references);
    comparator_set_undefined(round->baseline->comparator);
  }
  ledger_use_references(round->ledger, round->references);
  return ledger_use_comparator(round->ledger, round->baseline->comparator, error);
}

typedef struct {
  const Ledger *ledger;
  GHashTable *changed; /* the ids of outputs that the candidate changes */
  GPtrArray *varying_runs;
} Recheck;

static const char *id_at(const json_t *description, size_t index) {
  return json_get_text(json_array_get(json_object_get(description, "outputs"), index), "id");
}

static bool recheck(const Recheck *work, Trial *base, Trial *changed, GError **error) {
  g_autoptr(json_t) description = ledger_describe(work->ledger, base, changed);
  bool is_expected = !id_at(description, 0);
  for (size_t i = 0; !is_expected && id_at(description, i); i++)
    is_expected = g_hash_table_contains(work->changed, id_at(description, i));
  const Comparator *comparator = work->ledger->comparator;
  return is_expected || (repeats_recheck(comparator, base, work->varying_runs, error) &&
                         repeats_recheck(comparator, changed, work->varying_runs, error));
}

/* A pair that differs only in outputs which the candidate leaves alone may do so by chance. */
static bool recheck_leg(const Round *round, const Attribution *attribution, GPtrArray *varying_runs,
                        GError **error) {
  const Contrast *contrast = &round->baseline->contrast;
  if (!attribution_is_complete(attribution))
    return true;
  g_autoptr(json_t) whole =
      ledger_describe(round->ledger, contrast->runs[BASELINE], contrast->runs[CANDIDATE]);
  g_autoptr(GHashTable) changed = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; id_at(whole, i); i++)
    g_hash_table_add(changed, (gpointer)id_at(whole, i));
  Recheck work = {round->ledger, changed, varying_runs};
  FOR_EACH (const MechanismPair, pair, attribution->pairs->list)
    if (!recheck(&work, pair->without, pair->with, error))
      return false;
  FOR_EACH (const Culprit, culprit, attribution->culprits ? attribution->culprits->list : NULL)
    if (culprit->pair &&
        !recheck(&work, culprit->pair->runs[BASELINE], culprit->pair->runs[CANDIDATE], error))
      return false;
  return true;
}

static bool recheck_pairs(const Round *round, GPtrArray *varying_runs, GError **error) {
  FOR_EACH (const Leg, leg, round->legs ? round->legs->outer : NULL)
    if (!recheck_leg(round, leg->attribution, varying_runs, error))
      return false;
  return true;
}

static Explanation *write_down(const Round *round, const ExplainOptions *options, GError **error) {
  g_autoptr(Blame) blame = NULL;
  if (round->legs && !options->label_only && !is_undefined(round)) {
    blame = baseline_blame(round->baseline, options, round->references, error);
    if (!blame)
      return NULL;
  }
  progress_step("writing the records");
  const Baseline *baseline = round->baseline;
  const Legs *legs = round->legs;
  Ledger *ledger = round->ledger;
  if (!repeats_record(baseline->repeats, ledger, error))
    return NULL;
  g_autoptr(Explanation) explanation = g_new0(Explanation, 1);
  explanation->records = json_incref(ledger->records);
  explanation->program = claim_program(ledger, baseline, options, legs, error);
  g_autoptr(GArray) culprits = culprit_passes_new();
  bool written =
      explanation->program &&
      (!legs || (claim_pairs(ledger, legs, error) &&
                 claim_culprits(ledger, legs, options->depth, culprits, error) &&
                 claim_divergence(ledger, legs, error) && claim_legs(ledger, legs, error) &&
                 claim_amplifiers(ledger, &baseline->contrast, blame, error) &&
                 claim_remedies(ledger, baseline, options, legs, &explanation->policy, error)));
  if (written && legs && options->depth >= DEPTH_LINE)
    written = claim_first_nan(ledger, &baseline->contrast, explanation->program, error);
  if (written && legs && options->depth == DEPTH_PASS)
    written = claim_passes(ledger, legs, culprits, error);
  return written ? g_steal_pointer(&explanation) : NULL;
}

Explanation *explain(Engine *engine, Engine *other, Results *results, const ExplainOptions *options,
                     GError **error) {
  g_autoptr(GPtrArray) varying = g_ptr_array_new_with_free_func((GDestroyNotify)trial_unref);
  Caution caution = {0, varying};
  for (unsigned number = 0; number < MAX_ROUNDS; number++) {
    guint known = varying->len;
    g_auto(Round) round = {.ledger = ledger_new(results)};
    if (!analyse(&round, engine, other, options, &caution, error) ||
        !recheck_pairs(&round, varying, error))
      return NULL;
    const char *contradiction = legs_contradiction(round.legs);
    if (varying->len > known) {
      progress_note("starting again: an output varies from run to run in a variant");
    } else if (contradiction && !caution.least_runs) {
      progress_note("starting again with %d runs of each build, as an output may vary: %s",
                    RUNS_IN_DOUBT, contradiction);
      caution.least_runs = RUNS_IN_DOUBT;
    } else {
      return write_down(&round, options, error);
    }
  }
  fail(error, "ever more outputs turn out to vary from run to run; leave them out with --ignore");
  return NULL;
}

void explanation_free(Explanation *explanation) {
  json_decref(explanation->records);
  g_free(explanation->policy);
  g_free(explanation);
}
