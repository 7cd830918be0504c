#include "records/record.h"
#include "snapshot/findings.h"

static json_t *finding_of_unpaired(const Gate *gate, const Pair *pair) {
  const Snapshot *either = pair->fresh ? pair->fresh : pair->stored;
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a pair has at least one side
  bool is_inliners_choice = either->notes[NOTE_LINKAGE] && !gate->with_ir &&
                            g_hash_table_contains(gate->whole_sources, either->source);
  if (!is_inliners_choice)
    return finding_new(pair->fresh ? "new" : "removed", pair);
  return finding_of_harmless(pair, pair->fresh ? "new and local, so its callers answer for it"
                                               : "gone and local, so its callers answer for it");
}

static bool add_findings(json_t *findings, const Gate *gate, const Pair *pair, GError **error) {
  json_array_append_new(findings, finding_of_pragma(gate, pair));
  if (!pair->stored || !pair->fresh) {
    /* With no snapshots at all, calling each function new would only bury the pragmas. */
    if (pair->is_kept && gate->stored->len)
      json_array_append_new(findings, finding_of_unpaired(gate, pair));
    return true;
  }
  if (gate->with_ir && !pair->stored->ir->len)
    return fail(error, "%s holds no IR: run `bmoa snapshot update --mode ir` first",
                pair->stored->path);
  g_auto(Ruling) ruling = ruling_of(gate, pair);
  if (ruling.kind == RULING_HARMLESS)
    json_array_append_new(
        findings,
        finding_of_harmless(pair, ruling.reason ? ruling.reason : "its callers are unchanged"));
  return ruling.kind <= RULING_HARMLESS ||
         json_array_append_new(findings, finding_of_drift(gate, pair, &ruling, error)) == 0;
}

/* No reference says which result is better, so a record has no numerics and its outcome is unknown.
 */
static void add_record(json_t *records, const Gate *gate, json_t *finding) {
  static const char *const evidence[] = {"counts", "settings", "diff", "witness"};
  json_t *record = record_append(records, "across-compiler", "snapshot",
                                 json_get_text(finding, "mechanism"), "unknown", json_object());
  json_t *context = record_whole_context(record);
  json_object_update(context, finding);
  json_object_del(context, "mechanism");
  record_set_context(record, "root", json_text(gate->sources->root));
  for (size_t i = 0; i < G_N_ELEMENTS(evidence); i++) {
    record_set_evidence(record, evidence[i], json_incref(json_object_get(finding, evidence[i])));
    json_object_del(context, evidence[i]);
  }
}

/* Twins need no snapshots, but a folder that has lost its own must not pass. */
static bool lacks_snapshots(const Gate *gate) {
  return !gate->stored->len && gate->pairs->len && !gate->given->lists[LIST_TWINS]->len;
}

json_t *gate_check(const Gate *gate, GError **error) {
  g_autoptr(json_t) findings = json_array();
  if (!gate_run(gate, false, findings, error))
    return NULL;
  /* A function that changed comes before its callers. */
  for (int is_caller = 0; is_caller < 2; is_caller++)
    FOR_EACH (const Pair, pair, gate->pairs)
      if (is_caller == (pair->stored && pair->fresh &&
                        snapshots_differ_elsewhere(pair->stored, pair->fresh)) &&
          !add_findings(findings, gate, pair, error))
        return NULL;
  g_autoptr(json_t) answer = gate_answer(gate, false, findings);
  if (lacks_snapshots(gate) && !json_is_true(json_object_get(answer, "fails"))) {
    fail(error, "%s holds no snapshots: run `bmoa snapshot update` first", gate->folder);
    return NULL;
  }
  g_autoptr(json_t) records = json_array();
  for (size_t i = 0; i < json_array_size(findings); i++)
    add_record(records, gate, json_array_get(findings, i));
  json_t *total = record_append(records, "across-compiler", "gate", "none",
                                json_array_size(findings) ? "unknown" : "neutral", json_object());
  for (const char *const *key = (const char *[]){"functions", "run", "twins", NULL}; *key; key++)
    record_set_context(total, *key, json_incref(json_object_get(answer, *key)));
  record_set_context(total, "root", json_text(gate->sources->root));
  return results_publish(gate->results, records, error) ? g_steal_pointer(&answer) : NULL;
}
