/* The records on the lines where digits are lost. */
#include "explain/claims.h"
#include "explain/source.h"

static json_t *cite_all(Ledger *ledger, const GPtrArray *trials, GError **error) {
  g_autoptr(json_t) cited = json_array();
  for (guint i = 0; i < trials->len; i++)
    if (json_array_append_new(cited, ledger_cite_trial(ledger, trials->pdata[i], error)) != 0)
      return NULL;
  return g_steal_pointer(&cited);
}

bool claim_amplifiers(Ledger *ledger, const Contrast *contrast, const Blame *blame,
                      GError **error) {
  if (!blame || !blame->amplifiers || !blame->amplifiers->list->len)
    return true;
  g_autoptr(json_t) run = ledger_cite_trial(ledger, blame->run, error);
  g_autoptr(json_t) turns = run ? cite_all(ledger, blame->turns, error) : NULL;
  g_autoptr(json_t) controls = turns ? cite_all(ledger, blame->controls, error) : NULL;
  if (!controls)
    return false;
  Claim claim = {contrast->sides[BASELINE]->name, "amplifier", "unknown", contrast->runs[BASELINE],
                 contrast->runs[CANDIDATE],       false};
  FOR_EACH (const Amplifier, amplifier, blame->amplifiers->list) {
    json_t *record = ledger_add(ledger, &claim, error);
    if (!record)
      return false;
    json_object_update_new(
        record_whole_context(record),
        amplifier_to_json(amplifier, contrast->sides[CANDIDATE]->engine->build->root));
    int line = amplifier->place->line;
    record_set_context(record, "source", source_lines(amplifier->place->file, line, line));
    record_set_evidence(record, "blame", json_incref(run));
    record_set_evidence(record, "controls", json_incref(controls));
    record_set_evidence(record, "turned", json_incref(turns));
  }
  return true;
}
