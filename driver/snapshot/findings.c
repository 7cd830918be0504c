#include "snapshot/findings.h"

#include "snapshot/change.h"
#include "snapshot/drift.h"
#include "snapshot/take.h"
#include "support/process.h"

#include <sys/wait.h>

static json_t *count_of(const Snapshot *snapshot, CountKind kind) {
  return snapshot ? json_integer(snapshot->counts[kind]) : json_null();
}

static void set_cause(json_t *finding, BmoaMechanisms mechanisms, json_t *lines) {
  json_t *names = mechanisms_to_json(mechanisms);
  const char *label = json_array_size(names) > 1 ? "mixed"
                      : mechanisms               ? json_string_value(json_array_get(names, 0))
                                                 : "unknown";
  json_object_set_new(finding, "mechanism", json_string(label));
  json_object_set_new(finding, "mechanisms", names);
  json_object_set_new(finding, "lines", lines);
}

json_t *finding_new(const char *kind, const Pair *pair) {
  const Snapshot *either = pair->fresh ? pair->fresh : pair->stored;
  json_t *counts = json_object();
  for (CountKind count = 0; count < COUNT_KINDS; count++)
    json_object_set_new(counts, count_names[count],
                        json_pack("{so so}", "ref", count_of(pair->stored, count), "cur",
                                  count_of(pair->fresh, count)));
  json_t *finding = json_pack("{ss ss ss ss ss? si sb so}", "kind", kind, "function", either->name,
                              "symbol", either->symbol, "source", either->source, "file",
                              json_get_text(either->summary, "file"), "line",
                              json_get_int(either->summary, "line"), "blocking", !pair->is_advisory,
                              "counts", counts);
  set_cause(finding, 0, json_array());
  return finding;
}

static void add_quotes(const Gate *gate, json_t *finding) {
  json_object_set_new(finding, "quotes",
                      change_quotes(gate->results->store, json_object_get(finding, "lines")));
}

json_t *finding_of_harmless(const Pair *pair, const char *note) {
  json_t *finding = finding_new("harmless", pair);
  json_object_set_new(finding, "blocking", json_false());
  json_object_set_new(finding, "note", json_text(note));
  return finding;
}

json_t *finding_of_twins(const Gate *gate, Twins twins, const json_t *answer) {
  if (json_object_get(answer, "tried"))
    return NULL;
  json_t *finding = finding_new(
      "twin", &(Pair){.fresh = twins.simd, .is_advisory = gate_is_advisory(gate, twins.simd)});
  json_object_set_new(finding, "twin", json_text(twins.scalar->name));
  json_object_update(finding, (json_t *)answer);
  add_quotes(gate, finding);
  return finding;
}

json_t *finding_of_pragma(const Gate *gate, const Pair *pair) {
  if (!pair->fresh || !json_object_get(pair->fresh->settings, SETTING_IGNORED_PRAGMA))
    return NULL;
  json_t *finding = finding_new(SETTING_IGNORED_PRAGMA, pair);
  set_cause(finding, BMOA_ONLY(BMOA_CONTRACTION),
            distinct_sites(snapshot_sites(pair->fresh, "forbidden")));
  add_quotes(gate, finding);
  /* A snapshot that records it has accepted it. */
  if (pair->stored && json_object_get(pair->stored->settings, SETTING_IGNORED_PRAGMA))
    json_object_set_new(finding, "blocking", json_false());
  return finding;
}

static char *file_of(const Gate *gate, const Snapshot *snapshot, GError **error) {
  g_autofree char *text = snapshot_format(snapshot, gate->with_ir ? TEXT_WITH_IR : TEXT_DATAFLOW);
  return store_text(gate->results->store, "snapshot", text, error);
}

static char *unified_diff(const Gate *gate, const Pair *pair, GError **error) {
  g_autofree char *before = file_of(gate, pair->stored, error);
  g_autofree char *after = before ? file_of(gate, pair->fresh, error) : NULL;
  g_autofree char *old_label = g_strconcat("--label=snapshot/", pair->fresh->name, NULL);
  g_autofree char *new_label = g_strconcat("--label=current/", pair->fresh->name, NULL);
  char *argv[] = {"diff", "--unified", old_label, new_label, before, after, NULL};
  g_auto(Ended) diff = {0};
  if (!after || !run_program(NULL, argv, NULL, &diff, error))
    return NULL;
  if (WIFEXITED(diff.status) && WEXITSTATUS(diff.status) < STATUS_TROUBLE)
    return g_steal_pointer(&diff.output);
  fail(error, "diff failed on the snapshots of %s", pair->fresh->name);
  return NULL;
}

json_t *finding_of_drift(const Gate *gate, const Pair *pair, const Ruling *ruling, GError **error) {
  bool has_diff = snapshots_drift(pair->stored, pair->fresh, gate->with_ir);
  g_autofree char *diff = has_diff ? unified_diff(gate, pair, error) : g_strdup("");
  bool is_elsewhere = snapshots_differ_elsewhere(pair->stored, pair->fresh);
  json_t *lines = !diff ? NULL
                  : is_elsewhere
                      ? json_array()
                      : change_lines(gate->results->store, pair->stored, pair->fresh, error);
  if (!lines)
    return NULL;
  json_t *finding = finding_new("drift", pair);
  set_cause(finding, drift_mechanisms(pair->stored, pair->fresh), lines);
  add_quotes(gate, finding);
  json_object_set_new(finding, "change", change_in_dataflow(pair->stored, pair->fresh));
  if (ruling->kind == RULING_CONFIRMED)
    json_object_set(finding, "witness", json_object_get(ruling->run, "witness"));
  else
    json_object_set_new(finding, "unconfirmed", json_text(ruling->reason));
  if (ruling->kind == RULING_CONFIRMED &&
      snapshots_share(pair->stored, pair->fresh, NOTE_MACHINE_CODE))
    json_object_set_new(
        finding, "note",
        json_string(is_elsewhere ? "what it uses in another file changed"
                                 : "the same code, so the processor or math library differs"));
  if (ruling->caller)
    json_object_set_new(finding, "through", json_text(ruling->caller));
  json_object_set_new(finding, "settings", drift_settings(pair->stored, pair->fresh));
  json_object_set_new(finding, "diff", json_text(diff));
  return finding;
}
