#include "records/record.h"
#include "snapshot/drift.h"
#include "snapshot/findings.h"

static bool add_findings(json_t *findings, const Gate *gate, const Pair *pair, GError **error) {
  json_array_append_new(findings, finding_of_pragma(pair));
  if (!pair->stored || !pair->fresh) {
    /* With no snapshots at all, calling each function new would only bury the pragmas. */
    if (pair->is_kept && gate->stored->len)
      json_array_append_new(findings, finding_new(pair->fresh ? "new" : "removed", pair));
    return true;
  }
  if (gate->with_ir && !pair->stored->ir->len)
    return fail(error, "%s holds no IR: run `bmoa snapshot update --mode ir` first",
                pair->stored->path);
  return !snapshots_drift(pair->stored, pair->fresh, gate->with_ir) ||
         json_array_append_new(findings, finding_of_drift(gate, pair, error)) == 0;
}

/* Nothing has run, so a record has no numerics and its outcome is unknown. */
static void add_record(json_t *records, const Gate *gate, json_t *finding) {
  static const char *const evidence[] = {"counts", "settings", "diff"};
  json_t *record = record_append(records, "across-compiler", "snapshot",
                                 json_get_text(finding, "mechanism"), "unknown", json_object());
  json_t *context = json_object_get(record, "context");
  json_object_update(context, finding);
  json_object_del(context, "mechanism");
  record_set_context(record, "root", json_text(gate->sources->root));
  for (size_t i = 0; i < G_N_ELEMENTS(evidence); i++) {
    record_set_evidence(record, evidence[i], json_incref(json_object_get(finding, evidence[i])));
    json_object_del(context, evidence[i]);
  }
}

json_t *gate_check(const Gate *gate, GError **error) {
  g_autoptr(json_t) findings = json_array();
  for (guint i = 0; i < gate->pairs->len; i++)
    if (!add_findings(findings, gate, &g_array_index(gate->pairs, Pair, i), error))
      return NULL;
  g_autoptr(json_t) records = json_array();
  bool blocks = false;
  for (size_t i = 0; i < json_array_size(findings); i++) {
    add_record(records, gate, json_array_get(findings, i));
    blocks |= json_is_true(json_object_get(json_array_get(findings, i), "blocking"));
  }
  if (!gate->stored->len && !blocks) {
    fail(error, "%s holds no snapshots: run `bmoa snapshot update` first", gate->folder);
    return NULL;
  }
  json_t *total = record_append(records, "across-compiler", "gate", "none",
                                json_array_size(findings) ? "unknown" : "neutral", json_object());
  record_set_context(total, "functions", json_integer(gate->pairs->len));
  record_set_context(total, "root", json_text(gate->sources->root));
  if (!results_publish(gate->results, records, error))
    return NULL;
  return json_pack("{si sb si sO so}", "schema", 1, "fails", blocks, "functions",
                   (int)gate->pairs->len, "findings", findings, "cost",
                   store_cost(gate->results->store));
}
