/* Finds the mechanisms: each is taken out of the candidate and put into strict, in the suspects. */
#include "explain/evidence.h"
#include "explain/plan.h"
#include "support/parallel.h"
#include "support/progress.h"

typedef struct {
  BmoaMechanism mechanism;
  bool added; /* to strict; otherwise removed from the candidate */
  Trial *without, *with;
} Pair;

static void pair_clear(gpointer data) {
  Pair *pair = data;
  g_clear_pointer(&pair->without, trial_unref);
  g_clear_pointer(&pair->with, trial_unref);
}

static Trial *try_off(const Analysis *analysis, BmoaMechanisms off, GError **error) {
  g_autoptr(Plan) plan = plan_everywhere(off);
  return plan_try(analysis, plan, SIDE_CANDIDATE, error);
}

typedef struct {
  Analysis *analysis;
  GArray *pairs;
} Pairing;

static bool run_pair(unsigned index, void *data, GError **error) {
  const Pairing *pairing = data;
  Pair *pair = &g_array_index(pairing->pairs, Pair, index);
  if (analysis_out_of_time(pairing->analysis))
    return true;
  BmoaMechanisms others = pair->added ? pairing->analysis->present : 0;
  pair->with = try_off(pairing->analysis, others & ~BMOA_ONLY(pair->mechanism), error);
  pair->without =
      pair->with ? try_off(pairing->analysis, others | BMOA_ONLY(pair->mechanism), error) : NULL;
  return pair->without != NULL;
}

static void note_result(Analysis *analysis, const Pair *pair) {
  if (comparator_same(analysis->comparator, pair->without->observation, pair->with->observation))
    return;
  BmoaMechanisms mechanism = BMOA_ONLY(pair->mechanism);
  *(pair->added ? &analysis->pairs.added : &analysis->pairs.removed) |= mechanism;
  if (strcmp(pair->without->linked->digest, pair->with->linked->digest) != 0)
    analysis->pairs.code_differs |= mechanism;
}

static bool record_pair(Analysis *analysis, const Pair *pair, GError **error) {
  const char *name = mechanism_table[pair->mechanism].name;
  Role role = attribution_role(analysis->pairs, pair->mechanism);
  Claim claim = {"mechanism-local", "mechanism", role == ROLE_NONE ? "unknown" : name,
                 pair->without,     pair->with,  false};
  json_t *record = ledger_add(analysis->ledger, &claim, error);
  if (!record)
    return false;
  record_set_context(record, "tested", json_string(name));
  record_set_context(record, "direction", json_string(pair->added ? "added" : "removed"));
  record_set_context(record, "role", json_string(role_name(role)));
  return role == ROLE_NONE ||
         (recheck_pair(analysis, record, pair->without, pair->with, error) &&
          add_machine_evidence(analysis, record, pair->without, pair->with, error));
}

static bool choose_unswitched(const Subject *subject, const void *data G_GNUC_UNUSED,
                              const Object **object, GError **error) {
  if (subject->suspect)
    *object = edit_unit(&subject->pieces[SIDE_CANDIDATE], &(Edit){.policy = "\n"}, error);
  return *object != NULL;
}

/* If no removal left the candidate alone, the way that we rebuild it might be what changes it. */
static bool check_control(Analysis *analysis, GError **error) {
  if (analysis->present & ~analysis->pairs.removed & mechanisms_of_stage(BMOA_STAGE_PLUGIN))
    return true;
  g_autoptr(Trial) control =
      try_objects(analysis, choose_unswitched, NULL, (TrialRequest){0}, error);
  if (!control)
    return false;
  if (!comparator_same(analysis->comparator, analysis->trials[SIDE_CANDIDATE]->observation,
                       control->observation)) {
    analysis->pairs.removed = 0;
    analysis->inconsistent = true;
  }
  Claim claim = {"mechanism-local", "control", "unknown", analysis->trials[SIDE_CANDIDATE],
                 control,           false};
  return ledger_add(analysis->ledger, &claim, error) != NULL;
}

static bool pair_both_ways(Analysis *analysis, GArray *pairs, GError **error) {
  FOR_EACH_MECHANISM (mechanism, analysis->present)
    g_array_append_vals(pairs, (Pair[]){{.mechanism = mechanism}, {mechanism, true, NULL, NULL}},
                        2);
  if (!parallel_for(pairs->len, run_pair, &(Pairing){analysis, pairs}, error))
    return false;
  for (guint i = 0; i < pairs->len; i++)
    if (g_array_index(pairs, Pair, i).without)
      note_result(analysis, &g_array_index(pairs, Pair, i));
  return check_control(analysis, error);
}

/* A mechanism may have a stand-in in the candidate and lack an enabler in strict. It still shows
 * when it is put back into the candidate that has just the needed ones off. Between two compilers
 * it is put back on both sides, which then differ again. */
static bool pair_among_needed(Analysis *analysis, GArray *pairs, GError **error) {
  bool across = analysis_is_across(analysis);
  FOR_EACH_MECHANISM (mechanism, analysis->needed & ~attribution_supported(analysis->pairs)) {
    if (analysis_out_of_time(analysis))
      break;
    g_autoptr(Plan) plan = plan_everywhere(analysis->needed & ~BMOA_ONLY(mechanism));
    Pair pair = {mechanism, true, NULL, plan_try(analysis, plan, SIDE_CANDIDATE, error)};
    if (pair.with)
      pair.without =
          across ? plan_target(analysis, plan, error) : try_off(analysis, analysis->needed, error);
    g_array_append_val(pairs, pair);
    if (!pair.without)
      return false;
    note_result(analysis, &pair);
  }
  if (across)
    analysis->pairs.removed = analysis->pairs.added;
  return true;
}

/* What remains with every mechanism off is recorded as unknown. The search goes on for the rest. */
static bool set_aside_leftover(Analysis *analysis, const Plan *all_off, GError **error) {
  g_autoptr(Trial) rest = plan_try(analysis, all_off, SIDE_CANDIDATE, error);
  g_autoptr(Trial) target = rest ? plan_target(analysis, all_off, error) : NULL;
  if (!target)
    return false;
  analysis->inconsistent = true;
  if (analysis->target) {
    trial_unref(analysis->target);
    analysis->target = trial_ref(rest);
  }
  Claim claim = {analysis_baseline_name(analysis), "leftover", "unknown", target, rest, false};
  return ledger_add(analysis->ledger, &claim, error) != NULL;
}

static bool check_all_off(Analysis *analysis, GError **error) {
  for (bool widened = false;; widened = true) {
    g_autoptr(Plan) all_off = plan_everywhere(analysis->present);
    bool restores = false;
    if (!plan_restores(analysis, all_off, &restores, error))
      return false;
    if (restores)
      return true;
    if (widened || analysis_is_across(analysis))
      return set_aside_leftover(analysis, all_off, error);
    /* An inline function may have come from another file's object. */
    if (!widen_suspects(analysis, error))
      return false;
  }
}

static bool find_needed(Analysis *analysis, GError **error) {
  if (analysis->options->label_only && attribution_causes(analysis->pairs))
    return true;
  const BmoaMechanisms attempts[] = {attribution_supported(analysis->pairs), analysis->present};
  for (size_t i = 0; i < G_N_ELEMENTS(attempts) && !analysis->plan; i++) {
    g_autoptr(Plan) plan = plan_everywhere(attempts[i]);
    bool restores = false;
    if (!plan_narrow(analysis, NULL, plan, &restores, error))
      return false;
    if (restores) {
      analysis->needed = plan_mechanisms(plan, SCOPE_EVERYWHERE);
      analysis->plan = g_steal_pointer(&plan);
    }
  }
  return true;
}

bool find_mechanisms(Analysis *analysis, GError **error) {
  progress_step("finding the mechanisms");
  if (analysis_is_across(analysis))
    g_clear_pointer(&analysis->target, trial_unref);
  g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
  g_array_set_clear_func(pairs, pair_clear);
  if (!check_all_off(analysis, error) ||
      (!analysis_is_across(analysis) && !pair_both_ways(analysis, pairs, error)) ||
      !find_needed(analysis, error) || !pair_among_needed(analysis, pairs, error))
    return false;
  for (guint i = 0; i < pairs->len; i++) {
    const Pair *pair = &g_array_index(pairs, Pair, i);
    if (pair->without && !record_pair(analysis, pair, error))
      return false;
  }
  return true;
}
