/* Runs the watched functions, a file at a time, and the twins. */
#include "snapshot/behaviour.h"
#include "snapshot/findings.h"
#include "snapshot/links.h"
#include "support/parallel.h"

/* The functions of one file. */
typedef struct {
  GPtrArray *stored, *fresh;
} Batch;

typedef struct {
  const Gate *gate;
  bool updates;
  GArray *batches;
  json_t **twins; /* what twins_compare says of each */
} Work;

static void batch_clear(gpointer batch) {
  g_ptr_array_unref(((Batch *)batch)->stored);
  g_ptr_array_unref(((Batch *)batch)->fresh);
}

bool pair_is_run(const Pair *pair, bool updates) {
  return pair->fresh && (updates ? pair->is_kept : pair->stored && pair->stored->behaviour->len);
}

static GArray *batches_of(const Gate *gate, bool updates) {
  GArray *batches = g_array_new(FALSE, FALSE, sizeof(Batch));
  g_array_set_clear_func(batches, batch_clear);
  const Object *current = NULL;
  FOR_EACH (const Pair, pair, gate->pairs) {
    if (!pair_is_run(pair, updates))
      continue;
    if (pair->fresh->assembly != current)
      g_array_append_vals(batches, &(Batch){g_ptr_array_new(), g_ptr_array_new()}, 1);
    current = pair->fresh->assembly;
    g_ptr_array_add(g_array_index(batches, Batch, batches->len - 1).stored,
                    (Snapshot *)pair->stored);
    g_ptr_array_add(g_array_index(batches, Batch, batches->len - 1).fresh, (Snapshot *)pair->fresh);
  }
  return batches;
}

static bool run_one(unsigned index, void *data, GError **error) {
  const Work *work = data;
  Store *store = work->gate->results->store;
  if (index >= work->batches->len) {
    index -= work->batches->len;
    work->twins[index] =
        twins_compare(store, g_array_index(work->gate->twins, Twins, index), error);
    return work->twins[index];
  }
  const Batch *batch = &g_array_index(work->batches, Batch, index);
  if (work->updates)
    return behaviour_record(store, batch->fresh, error);
  g_autoptr(json_t) answers = behaviour_compare(store, batch->stored, batch->fresh, error);
  for (size_t i = 0; i < json_array_size(answers); i++)
    ((Snapshot *)batch->fresh->pdata[i])->run = json_incref(json_array_get(answers, i));
  return answers;
}

bool gate_run(const Gate *gate, bool updates, json_t *findings, GError **error) {
  if (!links_find(gate, updates, error))
    return false;
  g_autoptr(GArray) batches = batches_of(gate, updates);
  g_autofree json_t **twins = g_new0(json_t *, gate->twins->len);
  bool ran = parallel_for(batches->len + gate->twins->len, run_one,
                          &(Work){gate, updates, batches, twins}, error);
  for (guint i = 0; i < gate->twins->len; i++) {
    if (ran)
      json_array_append_new(findings,
                            finding_of_twins(gate, g_array_index(gate->twins, Twins, i), twins[i]));
    json_decref(twins[i]);
  }
  return ran;
}

static bool was_called(const Pair *pair) {
  return pair->fresh && json_object_get(pair->fresh->run, "entered");
}

/* A local function that cannot be called on its own counts if a caller ran it. */
static bool was_run(const Gate *gate, const Pair *pair) {
  bool is_local = pair->fresh && pair->fresh->notes[NOTE_LINKAGE];
  FOR_EACH (const Pair, caller, is_local && !was_called(pair) ? gate->pairs : NULL)
    if (was_called(caller) && caller->fresh->assembly == pair->fresh->assembly &&
        json_object_get(json_object_get(caller->fresh->run, "entered"), pair->fresh->symbol))
      return true;
  return was_called(pair);
}

static const char *why_not_run(const Pair *pair) {
  const char *why = json_get_text(pair->fresh->run, note_names[NOTE_NOT_RUN]);
  if (why || !pair->stored)
    return why ? why : "has no snapshot";
  return pair->stored->notes[NOTE_NOT_RUN] ? pair->stored->notes[NOTE_NOT_RUN]
                                           : "has a snapshot without behaviour";
}

json_t *gate_answer(const Gate *gate, bool updates, json_t *findings) {
  int functions = 0;
  int run = 0;
  bool fails = false;
  json_t *not_run = json_array();
  FOR_EACH (const Pair, pair, gate->pairs) {
    if (updates && (!pair->fresh || !pair->is_kept))
      continue;
    functions++;
    if (was_run(gate, pair))
      run++;
    else if (pair->fresh)
      json_array_append_new(not_run,
                            json_pack("{ss ss so}", "function", pair->fresh->name, "source",
                                      pair->fresh->source, "reason", json_text(why_not_run(pair))));
  }
  for (size_t i = 0; i < json_array_size(findings); i++)
    fails |= json_is_true(json_object_get(json_array_get(findings, i), "blocking"));
  return json_pack("{si sb si si so si sO so}", "schema", 1, "fails", fails, "functions", functions,
                   "run", run, "not_run", not_run, "twins", (int)gate->twins->len, "findings",
                   findings, "cost", store_cost(gate->results->store));
}
