/* Compares the cited runs again, and holds each record's numerics and outcome to the result. */
#include "audit/audit.h"
#include "compare/checks.h"
#include "support/files.h"

const Observation *audit_open_run(Audit *audit, const json_t *side, GPtrArray *runs,
                                  GError **error) {
  g_autofree char *path = audit_cited_path(audit, json_object_get(side, "run"));
  g_autofree char *plain = path ? audit_plain_path(audit, path, error) : NULL;
  Observation *run = plain ? observation_open(plain, error) : NULL;
  if (run)
    g_ptr_array_add(runs, run);
  else if (!path)
    fail(error, "a run is not cited");
  return run;
}

Comparator *audit_open_comparator(Audit *audit, const json_t *record, GError **error) {
  g_autofree char *path = audit_cited_path(audit, record_evidence(record, "comparator"));
  g_autoptr(json_t) settings = path ? read_json(path, error) : NULL;
  if (!path)
    fail(error, "the rules of comparison are not cited");
  return settings ? comparator_from_json(settings, error) : NULL;
}

static ReferenceKind kind_of(const json_t *reference) {
  ReferenceKind kind = REFERENCE_MPFR;
  while (kind < REFERENCE_STABLE &&
         g_strcmp0(reference_kind_names[kind], json_get_text(reference, "kind")) != 0)
    kind++;
  return kind;
}

static Check check_of(const json_t *reference) {
  Check check = CHECK_COUNT - 1;
  while (check > CHECK_NONE &&
         g_strcmp0(check_names[check], json_get_text(reference, "check")) != 0)
    check--;
  return check;
}

bool audit_open_pair(Audit *audit, const json_t *record, CitedPair *pair, GError **error) {
  pair->runs = g_ptr_array_new_with_free_func((GDestroyNotify)observation_free);
  pair->comparator = audit_open_comparator(audit, record, error);
  if (!pair->comparator ||
      !audit_open_run(audit, record_evidence(record, "base"), pair->runs, error) ||
      !audit_open_run(audit, record_evidence(record, "changed"), pair->runs, error))
    return false;
  const json_t *cited = record_evidence(record, "references");
  pair->reference_count = json_array_size(cited);
  pair->references = g_new(Reference, pair->reference_count);
  for (size_t i = 0; i < pair->reference_count; i++) {
    const json_t *entry = json_array_get(cited, i);
    pair->references[i] =
        (Reference){kind_of(entry), json_get_int(entry, "bits"),
                    audit_open_run(audit, entry, pair->runs, error), check_of(entry)};
    if (!pair->references[i].run)
      return false;
  }
  return true;
}

void cited_pair_clear(CitedPair *pair) {
  g_clear_pointer(&pair->comparator, comparator_free);
  g_clear_pointer(&pair->runs, g_ptr_array_unref);
  g_free(pair->references);
}

/* [the description, whether its comparator is of version 1] */
static json_t *describe_again(Audit *audit, const json_t *record, GError **error) {
  g_auto(CitedPair) pair = {0};
  if (!audit_open_pair(audit, record, &pair, error))
    return NULL;
  return json_pack("[ob]",
                   comparator_describe(pair.comparator, pair.runs->pdata[0], pair.runs->pdata[1],
                                       pair.references, pair.reference_count),
                   comparator_is_of_version_1(pair.comparator));
}

/* The records on a comparison's outputs follow it, in the order of its lists. */
static void check_outputs(Audit *audit, size_t parent_index, const json_t *description) {
  const json_t *parent = json_array_get(audit->records, parent_index);
  size_t copies = json_array_size(record_evidence(parent, "references")) ? 2 : 1;
  g_autoptr(json_t) outputs = json_copy(json_object_get(description, "outputs"));
  size_t deviating = json_array_size(outputs);
  json_array_extend(outputs, json_object_get(description, "tolerated_outputs"));
  size_t count = 0;
  for (const json_t *record;
       record_is_about(record = json_array_get(audit->records, parent_index + 1 + count), "output");
       count++) {
    const json_t *output = json_array_get(outputs, count / copies);
    bool tolerated = count / copies >= deviating;
    audit_expect(audit, record, "numerics", json_object_get(record, "numerics"), output);
    audit_expect(audit, record, "outcome", json_object_get(record, "outcome"),
                 json_object_get(output, "outcome"));
    audit_expect(audit, record, "context.tolerated", record_context(record, "tolerated"),
                 json_boolean(tolerated));
    audit_expect_text(audit, record, "mechanism", json_object_get(record, "mechanism"),
                      tolerated ? "none" : json_get_text(parent, "mechanism"));
    audit->recomputed++;
  }
  if (count != copies * json_array_size(outputs))
    audit_problem(audit, parent, "it has %zu records on outputs, but the evidence gives %zu", count,
                  copies * json_array_size(outputs));
}

static bool check_comparison(Audit *audit, size_t index, GHashTable *known, GError **error) {
  const json_t *record = json_array_get(audit->records, index);
  g_autoptr(json_t) cited = json_pack(
      "[O? O? O? O?]", record_evidence(record, "base"), record_evidence(record, "changed"),
      record_evidence(record, "references"), record_evidence(record, "comparator"));
  g_autofree char *key = json_dumps(cited, JSON_COMPACT);
  json_t *again = g_hash_table_lookup(known, key);
  if (!again) {
    again = describe_again(audit, record, error);
    if (!again)
      return false;
    g_hash_table_insert(known, g_steal_pointer(&key), again);
  }
  const json_t *description = json_array_get(again, 0);
  if (json_is_true(json_array_get(again, 1))) {
    audit_comparison_of_version_1(audit, index, description);
    return true;
  }
  g_autoptr(json_t) numerics = record_numerics_of(description);
  audit_expect(audit, record, "numerics", json_object_get(record, "numerics"), numerics);
  audit_expect_text(audit, record, "outcome", json_object_get(record, "outcome"),
                    record_outcome_of(description));
  if (record_is_about(record, "first-nan"))
    return audit_first_nan(audit, record, error);
  if (record_is_about(record, "pass"))
    return audit_pass(audit, record, error);
  if (record_is_about(record, "culprit"))
    audit_pass_of_culprit(audit, record);
  if (!record_is_about(record, "program"))
    return true;
  check_outputs(audit, index, description);
  return audit_failure(audit, record, error);
}

void audit_metrics(Audit *audit) {
  g_autoptr(GHashTable) known =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, json_release);
  bool follows_program = false;
  for (size_t i = 0; i < json_array_size(audit->records); i++) {
    const json_t *record = json_array_get(audit->records, i);
    if (record_is_about(record, "output")) {
      if (!follows_program)
        audit_problem(audit, record, "it follows no record on the whole program");
      continue;
    }
    follows_program = record_is_about(record, "program");
    g_autoptr(GError) error = NULL;
    if (record_is_static(record))
      continue;
    if (record_is_about(record, "repeats") ? audit_repeats(audit, i, &error)
                                           : check_comparison(audit, i, known, &error))
      audit->recomputed++;
    else
      audit_problem(audit, record, "it cannot be recomputed: %s", error->message);
  }
}
