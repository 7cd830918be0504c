#include "records/ledger.h"

#include "compare/checks.h"

Ledger *ledger_new(Results *results) {
  Ledger *ledger = g_new0(Ledger, 1);
  ledger->results = results;
  ledger->records = json_array();
  return ledger;
}

void ledger_free(Ledger *ledger) {
  json_decref(ledger->records);
  json_decref(ledger->comparator_file);
  g_free(ledger);
}

bool ledger_use_comparator(Ledger *ledger, const Comparator *comparator, GError **error) {
  g_autoptr(json_t) settings = comparator_to_json(comparator);
  json_decref(ledger->comparator_file);
  ledger->comparator = comparator;
  ledger->comparator_file = results_cite_json(ledger->results, "comparator", settings, error);
  return ledger->comparator_file != NULL;
}

void ledger_use_references(Ledger *ledger, const References *references) {
  ledger->references = references;
}

static guint count_references(const Ledger *ledger) {
  return ledger->references ? ledger->references->list->len : 0;
}

typedef struct {
  const Comparator *comparator;
  const Trial *base, *changed;
  const Reference *references;
  size_t reference_count;
} Question;

static void *describe(void *data, GError **error G_GNUC_UNUSED) {
  const Question *question = data;
  return comparator_describe(question->comparator, question->base->observation,
                             question->changed->observation, question->references,
                             question->reference_count);
}

/* Judging millions of values takes seconds, and many pairs are of the same two runs. */
json_t *ledger_describe(const Ledger *ledger, const Trial *base, const Trial *changed) {
  guint reference_count = count_references(ledger);
  g_autoptr(GString) key = g_string_new(json_string_value(ledger->comparator_file));
  g_string_append_printf(key, " %s %s", base->folder, changed->folder);
  for (guint i = 0; i < reference_count; i++)
    g_string_append(key, ((const Trial *)ledger->references->trials->pdata[i])->folder);
  Question question = {ledger->comparator, base, changed,
                       reference_count ? (const Reference *)ledger->references->list->data : NULL,
                       reference_count};
  return json_deep_copy(
      store_remember(ledger->results->store, key->str, describe, &question, json_release, NULL));
}

json_t *ledger_cite_trial(Ledger *ledger, const Trial *trial, GError **error) {
  g_autoptr(json_t) run = results_cite_run(ledger->results, trial->folder, error);
  g_autoptr(json_t) variant =
      run ? results_cite_json(ledger->results, "variant", trial->recipe, error) : NULL;
  return variant ? json_pack("{sO sO ss}", "run", run, "variant", variant, "program",
                             trial->linked->digest)
                 : NULL;
}

static json_t *cite_references(Ledger *ledger, GError **error) {
  g_autoptr(json_t) cited = json_array();
  for (guint i = 0; i < count_references(ledger); i++) {
    const Reference *reference = &g_array_index(ledger->references->list, Reference, i);
    json_t *entry = ledger_cite_trial(ledger, ledger->references->trials->pdata[i], error);
    if (!entry)
      return NULL;
    json_object_set_new(entry, "kind", json_string(reference_kind_names[reference->kind]));
    json_object_set_new(entry, "bits", json_integer(reference->bits));
    if (reference->check)
      json_object_set_new(entry, "check", json_string(check_names[reference->check]));
    json_array_append_new(cited, entry);
  }
  return g_steal_pointer(&cited);
}

static json_t *evidence_of(Ledger *ledger, const Claim *claim, GError **error) {
  g_autoptr(json_t) base = ledger_cite_trial(ledger, claim->base, error);
  g_autoptr(json_t) changed = base ? ledger_cite_trial(ledger, claim->changed, error) : NULL;
  g_autoptr(json_t) references = changed ? cite_references(ledger, error) : NULL;
  return references ? json_pack("{sO sO sO sO}", "base", base, "changed", changed, "references",
                                references, "comparator", ledger->comparator_file)
                    : NULL;
}

static void add_output_records(Ledger *ledger, const json_t *parent, json_t *outputs,
                               bool tolerated) {
  const char *baselines[] = {json_get_text(parent, "baseline"), "numerical-reference"};
  size_t baseline_count = count_references(ledger) ? 2 : 1;
  for (size_t i = 0; i < json_array_size(outputs); i++) {
    json_t *output = json_array_get(outputs, i);
    for (size_t b = 0; b < baseline_count; b++) {
      json_t *record = record_append(ledger->records, baselines[b], "output",
                                     tolerated ? "none" : json_get_text(parent, "mechanism"),
                                     json_get_text(output, "outcome"), json_incref(output));
      record_set_context(record, "tolerated", json_boolean(tolerated));
      record_set_context(record, "part_of", json_incref(json_object_get(parent, "id")));
      json_object_update(json_object_get(record, "evidence"), json_object_get(parent, "evidence"));
    }
  }
}

json_t *ledger_add(Ledger *ledger, const Claim *claim, GError **error) {
  json_t *evidence = evidence_of(ledger, claim, error);
  if (!evidence)
    return NULL;
  g_autoptr(json_t) description = ledger_describe(ledger, claim->base, claim->changed);
  bool deviates = description_misses_goal(description);
  json_t *record = record_append(ledger->records, claim->baseline, claim->subject,
                                 deviates ? claim->mechanism : "none",
                                 record_outcome_of(description), record_numerics_of(description));
  json_object_set_new(record, "evidence", evidence);
  if (claim->with_outputs) {
    add_output_records(ledger, record, json_object_get(description, "outputs"), false);
    add_output_records(ledger, record, json_object_get(description, "tolerated_outputs"), true);
  }
  return record;
}

json_t *ledger_add_repeats(Ledger *ledger, Trial *const *repeats, size_t count, json_t *unstable,
                           GError **error) {
  g_autoptr(json_t) cited = json_array();
  for (size_t i = 0; i < count; i++)
    if (json_array_append_new(cited, ledger_cite_trial(ledger, repeats[i], error)) != 0)
      return NULL;
  json_t *record = record_append_repeats(ledger->records, count, unstable);
  record_set_evidence(record, "repeats", g_steal_pointer(&cited));
  record_set_evidence(record, "comparator", json_incref(ledger->comparator_file));
  return record;
}
