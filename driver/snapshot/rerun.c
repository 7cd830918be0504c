/* Runs today's code on the inputs of a stored snapshot. */
#include "snapshot/behaviour.h"
#include "snapshot/cache.h"
#include "snapshot/notes.h"
#include "snapshot/replica.h"
#include "snapshot/take.h"
#include "snapshot/witness.h"

typedef struct {
  Store *store;
  const GPtrArray *stored, *fresh;
} Comparing;

/* One function that can be run. */
typedef struct {
  json_t *answer;
  Signature *signature;
  Recipe recipe;
  Behaviour before;
  const Snapshot *stored, *fresh;
} Rerun;

static void rerun_clear(gpointer data) {
  Rerun *rerun = data;
  signature_free(rerun->signature);
  g_array_unref(rerun->recipe.reals);
  g_array_unref(rerun->recipe.integers);
  g_array_unref(rerun->before.outcomes);
}

static void set_not_run(json_t *answer, const char *why) {
  json_object_set_new(answer, note_names[NOTE_NOT_RUN], json_text(why));
}

static bool add_rerun(GArray *reruns, GArray *calls, const Snapshot *stored, const Snapshot *fresh,
                      const Routine *routine, json_t *answer, GError **error) {
  g_autoptr(GError) refusal = NULL;
  g_autoptr(Signature) signature = routine_signature(routine, true, &refusal);
  const char *inputs = stored->notes[NOTE_INPUTS];
  if (!signature || g_ascii_strtoull(inputs, NULL, 16) != signature_digest(signature)) {
    set_not_run(answer, signature ? "has other parameters or variables than its snapshot"
                                  : refusal->message);
    return true;
  }
  Rerun rerun = {answer,
                 g_steal_pointer(&signature),
                 {g_str_has_suffix(inputs, FINITE_INPUTS), false,
                  numbers_parse(stored->notes[NOTE_REALS], sizeof(double)),
                  numbers_parse(stored->notes[NOTE_INTEGERS], sizeof(gint64))},
                 {.outcomes = g_array_new(FALSE, FALSE, sizeof(Outcome))},
                 .stored = stored,
                 .fresh = fresh};
  g_array_append_val(reruns, rerun);
  Behaviour *before = &g_array_index(reruns, Rerun, reruns->len - 1).before;
  Call *call = calls_add(calls, TASK_REPEAT, routine, rerun.signature, rerun.recipe);
  for (guint i = 0; i < stored->behaviour->len; i++)
    if (!behaviour_parse(stored->behaviour->pdata[i], before))
      return fail(error, "cannot read %s: '%s' is no line of behaviour", stored->path,
                  (char *)stored->behaviour->pdata[i]);
  FOR_EACH (const Outcome, outcome, before->outcomes)
    g_array_append_val(call->numbers, outcome->number);
  return true;
}

/* Code may come to work in place. And where an inlined function declares that its arrays are apart,
 * two compilers may differ on arrays that are not. */
static bool counts_as_change(const Rerun *rerun, const Outcome *before, const Outcome *now) {
  return !outcomes_agree(before, now) && before->end != END_NOT_IN_PLACE &&
         !(call_oddity(before->number) == ODD_OVERLAP &&
           snapshots_share(rerun->stored, rerun->fresh, NOTE_SOURCE_CODE));
}

/* A compiler may rely on what the callers of a local function pass, such as a positive size or no
 * NULL. Other results on other inputs then mean nothing. */
static bool is_fitted_to_callers(const Rerun *rerun, const Call *call, const GArray *changed) {
  bool are_odd_shapes = changed->len;
  for (guint i = 0; i < changed->len; i++) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): `changed` holds indices of outcomes
    Outcome now = g_array_index(call->outcomes, Outcome, g_array_index(changed, guint, i));
    are_odd_shapes &= call_oddity(now.number) == ODD_SHAPE && now.end == END_FAULT;
  }
  return rerun->fresh->notes[NOTE_LINKAGE] &&
         snapshots_share(rerun->stored, rerun->fresh, NOTE_SOURCE_CODE) &&
         (are_odd_shapes ||
          g_strcmp0(rerun->stored->notes[NOTE_ASSUMES], rerun->fresh->notes[NOTE_ASSUMES]) != 0);
}

static bool judge(const Rerun *rerun, const Call *call, GError **error) {
  g_autoptr(GArray) changed = g_array_new(FALSE, FALSE, sizeof(guint));
  const Outcome *obstacle = NULL;
  for (guint i = 0; i < call->outcomes->len; i++) {
    const Outcome *now = &g_array_index(call->outcomes, Outcome, i);
    if (outcome_is_obstacle(now))
      obstacle = now;
    else if (counts_as_change(rerun, &g_array_index(rerun->before.outcomes, Outcome, i), now))
      g_array_append_val(changed, i);
  }
  if (obstacle && !changed->len) {
    g_autofree char *why = outcome_failure(obstacle, call->routine->program);
    set_not_run(rerun->answer, why);
    return true;
  }
  bool differs = changed->len || !behaviour_has_parity(&rerun->before, call->parity);
  if (differs && is_fitted_to_callers(rerun, call, changed)) {
    set_not_run(rerun->answer, "is local, and the compiler now relies on what its callers pass");
    return true;
  }
  json_object_set_new(rerun->answer, "tried", json_integer(call->outcomes->len));
  behaviour_add_coverage(rerun->answer, call);
  return !differs ||
         json_object_set_new(rerun->answer, "witness",
                             witness_of_change(&rerun->before, call, changed, error)) == 0;
}

/* Another build takes time, so it is made only where coverage decides. */
static bool depends_on_coverage(const Rerun *rerun) {
  return !json_object_get(rerun->answer, "witness") && json_object_get(rerun->answer, "tried") &&
         !snapshots_share(rerun->stored, rerun->fresh, NOTE_MACHINE_CODE) &&
         !snapshots_share(rerun->stored, rerun->fresh, NOTE_SOURCE_CODE) &&
         coverage_named(rerun->stored->notes[NOTE_COVERAGE]) == COVERS_ALL;
}

static json_t *compare_all(void *data, GError **error) {
  const Comparing *comparing = data;
  g_autoptr(json_t) answers = json_array();
  g_autoptr(GArray) reruns = g_array_new(FALSE, FALSE, sizeof(Rerun));
  g_array_set_clear_func(reruns, rerun_clear);
  g_autoptr(GArray) calls = calls_new();
  g_autoptr(GArray) coverings = g_array_new(FALSE, FALSE, sizeof(Covering));
  for (guint i = 0; i < comparing->fresh->len; i++) {
    const Snapshot *fresh = comparing->fresh->pdata[i];
    const Routine *routine = snapshot_routine(comparing->store, fresh, false, error);
    json_array_append_new(answers, json_object());
    if (!routine || !add_rerun(reruns, calls, comparing->stored->pdata[i], fresh, routine,
                               json_array_get(answers, i), error))
      return NULL;
  }
  if (!calls_run(calls, error))
    return NULL;
  for (guint i = 0; i < calls->len; i++) {
    Rerun *rerun = &g_array_index(reruns, Rerun, i);
    if (!judge(rerun, calls_at(calls, i), error))
      return NULL;
    if (depends_on_coverage(rerun))
      g_array_append_vals(
          coverings,
          &(Covering){calls_at(calls, i), rerun->answer, rerun->fresh->notes[NOTE_EXACT]}, 1);
  }
  const Unit *unit = ((const Snapshot *)comparing->fresh->pdata[0])->unit;
  return replica_raise_coverage(unit, coverings, error) ? g_steal_pointer(&answers) : NULL;
}

json_t *behaviour_compare(Store *store, const GPtrArray *stored, const GPtrArray *fresh,
                          GError **error) {
  g_autofree char *code = snapshot_code_key(fresh->pdata[0]);
  g_autoptr(GString) key = g_string_new(code);
  for (guint i = 0; i < stored->len; i++)
    g_string_append_printf(key, " %" G_GINT64_MODIFIER "x",
                           ((const Snapshot *)stored->pdata[i])->text_digest);
  return cached_json(store, "compared", key->str, compare_all, &(Comparing){store, stored, fresh},
                     error);
}
