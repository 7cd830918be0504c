#include "snapshot/behaviour.h"
#include "snapshot/cache.h"
#include "snapshot/notes.h"
#include "snapshot/replica.h"
#include "snapshot/take.h"
#include "variants/flags.h"

typedef struct {
  Store *store;
  const GPtrArray *fresh;
} Recording;

bool behaviour_is_finite(Store *store, const Unit *unit, bool *is_finite, GError **error) {
  BmoaMechanisms enabled = 0;
  bool is_known = flags_enabled(store, unit, &enabled, error);
  *is_finite = enabled & BMOA_ONLY(BMOA_FINITE_MATH);
  return is_known;
}

static bool is_kept(const Outcome *outcome) {
  return outcome->end == END_RETURNED || outcome->end == END_NOT_IN_PLACE;
}

static void set_text(json_t *answer, Note note, char *text) {
  json_object_set_new(answer, note_names[note], json_text(text));
  g_free(text);
}

static void add_behaviour(json_t *answer, const Call *call) {
  g_auto(GStrv) lines = behaviour_format(call->outcomes, array_start(call->parity));
  json_object_set_new(answer, "behaviour", json_texts(lines));
  set_text(answer, NOTE_INPUTS,
           g_strdup_printf("%08x%s", signature_digest(call->signature),
                           call->recipe.is_finite ? " " FINITE_INPUTS : ""));
  set_text(answer, NOTE_REALS, numbers_format(call->recipe.reals));
  set_text(answer, NOTE_INTEGERS, numbers_format(call->recipe.integers));
  behaviour_add_coverage(answer, call);
}

/* Adds a call that repeats the chosen inputs, or else says why there are none. */
static bool add_repeat(GArray *repeats, const Call *search, json_t *answer) {
  Call *repeat = NULL;
  const Outcome *failure = NULL;
  FOR_EACH (const Outcome, outcome, search->outcomes)
    failure = is_kept(outcome) ? failure : outcome;
  FOR_EACH (const Outcome, outcome,
            failure && failure->end == END_PROCESSOR ? NULL : search->outcomes) {
    if (is_kept(outcome) && !repeat)
      repeat = calls_add(repeats, TASK_REPEAT, search->routine, search->signature, search->recipe);
    if (is_kept(outcome))
      g_array_append_val(repeat->numbers, outcome->number);
  }
  if (!repeat && failure)
    set_text(answer, NOTE_NOT_RUN, outcome_failure(failure, search->routine->program));
  return repeat;
}

static json_t *record_all(void *data, GError **error) {
  const Recording *recording = data;
  const Unit *unit = ((const Snapshot *)recording->fresh->pdata[0])->unit;
  g_autoptr(json_t) answers = json_array();
  g_autoptr(GPtrArray) signatures = g_ptr_array_new_with_free_func((GDestroyNotify)signature_free);
  g_autoptr(GPtrArray) searched = g_ptr_array_new();
  g_autoptr(GPtrArray) snapshots = g_ptr_array_new();
  g_autoptr(GArray) screenings = g_array_new(FALSE, FALSE, sizeof(Screening));
  g_autoptr(GPtrArray) repeated = g_ptr_array_new();
  g_autoptr(GArray) searches = calls_new();
  g_autoptr(GArray) repeats = calls_new();
  bool is_finite = false;
  if (!behaviour_is_finite(recording->store, unit, &is_finite, error))
    return NULL;
  for (guint i = 0; i < recording->fresh->len; i++) {
    const Routine *routine =
        snapshot_routine(recording->store, recording->fresh->pdata[i], false, error);
    if (!routine)
      return NULL;
    g_autoptr(GError) refusal = NULL;
    Signature *signature = routine_signature(routine, true, &refusal);
    json_array_append_new(answers, json_object());
    if (!signature) {
      set_text(json_array_get(answers, i), NOTE_NOT_RUN, g_strdup(refusal->message));
      continue;
    }
    g_ptr_array_add(signatures, signature);
    g_ptr_array_add(searched, json_array_get(answers, i));
    g_ptr_array_add(snapshots, recording->fresh->pdata[i]);
    calls_add(searches, TASK_CHOOSE, routine, signature,
              (Recipe){is_finite, false, routine->code.reals, routine->code.integers});
  }
  if (!calls_run(searches, error))
    return NULL;
  for (guint i = 0; i < searches->len; i++) {
    const Snapshot *snapshot = snapshots->pdata[i];
    if (!add_repeat(repeats, calls_at(searches, i), searched->pdata[i]))
      continue;
    g_ptr_array_add(repeated, searched->pdata[i]);
    g_array_append_vals(
        screenings, &(Screening){NULL, snapshot->notes[NOTE_EXACT] ? calls_at(searches, i) : NULL},
        1);
  }
  for (guint i = 0; i < repeats->len; i++)
    g_array_index(screenings, Screening, i).call = calls_at(repeats, i);
  if (!replica_drop_undefined(unit, screenings, error) || !calls_run(repeats, error))
    return NULL;
  for (guint i = 0; i < repeats->len; i++)
    add_behaviour(repeated->pdata[i], calls_at(repeats, i));
  g_autoptr(GArray) coverings = g_array_new(FALSE, FALSE, sizeof(Covering));
  for (guint i = 0; i < json_array_size(answers); i++) {
    json_t *answer = json_array_get(answers, i);
    const Snapshot *snapshot = recording->fresh->pdata[i];
    if (json_object_get(answer, "behaviour"))
      g_array_append_vals(
          coverings,
          &(Covering){calls_at(repeats, coverings->len), answer, snapshot->notes[NOTE_EXACT]}, 1);
  }
  return replica_raise_coverage(unit, coverings, error) ? g_steal_pointer(&answers) : NULL;
}

bool behaviour_record(Store *store, const GPtrArray *fresh, GError **error) {
  g_autofree char *code = snapshot_code_key(fresh->pdata[0]);
  g_autoptr(GString) key = g_string_new(code);
  for (guint i = 0; i < fresh->len; i++)
    g_string_append_printf(key, "\n%s", ((const Snapshot *)fresh->pdata[i])->symbol);
  g_autoptr(json_t) answers =
      cached_json(store, "recorded", key->str, record_all, &(Recording){store, fresh}, error);
  for (guint i = 0; i < json_array_size(answers); i++) {
    Snapshot *snapshot = fresh->pdata[i];
    const json_t *answer = json_array_get(answers, i);
    const json_t *lines = json_object_get(answer, "behaviour");
    for (Note note = NOTE_NOT_RUN; note < NOTE_KINDS; note++)
      snapshot->notes[note] = g_strdup(json_get_text(answer, note_names[note]));
    for (size_t j = 0; j < json_array_size(lines); j++)
      g_ptr_array_add(snapshot->behaviour, g_strdup(json_string_value(json_array_get(lines, j))));
    snapshot->run = json_incref((json_t *)answer);
  }
  return answers;
}
