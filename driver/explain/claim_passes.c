/* The records on passes, and on crossed compilers. */
#include "abi/steps.h"
#include "explain/claims.h"
#include "records/culprits.h"

static json_t *claim_for(Ledger *ledger, const Legs *legs, const json_t *culprit, SideIndex side,
                         const char *subject, Trial *const *runs, GError **error) {
  Claim claim = claim_on(legs, side, subject, "unknown", runs);
  claim.baseline = legs->whole->sides[BASELINE]->local_name;
  json_t *record = ledger_add(ledger, &claim, error);
  if (record)
    record_set_context(record, "culprit", json_incref(json_object_get(culprit, "id")));
  return record;
}

/* Sets `text` too, unless that is NULL. */
static bool cite_file(Ledger *ledger, json_t *record, const char *key, const char *path,
                      char **text, GError **error) {
  g_autofree char *content = NULL;
  gsize size = 0;
  if (!g_file_get_contents(path, &content, &size, error))
    return false;
  g_autoptr(GBytes) bytes = g_bytes_new_static(content, size);
  json_t *citation = results_cite_bytes(ledger->results, key, strrchr(path, '.') + 1, bytes, error);
  if (citation)
    record_set_evidence(record, key, citation);
  if (text)
    *text = g_steal_pointer(&content);
  return citation != NULL;
}

static bool add_code(Ledger *ledger, json_t *record, const json_t *culprit,
                     const PassFinding *finding, GError **error) {
  g_autofree char *after_path = g_build_filename(finding->stopped->folder, BMOA_STEPS_AFTER, NULL);
  g_autofree char *module = g_build_filename(finding->stopped->folder, BMOA_STEPS_MODULE, NULL);
  g_autofree char *fuses = g_build_filename(finding->stopped->folder, BMOA_STEPS_FUSES, NULL);
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;
  if (!cite_file(ledger, record, "before", finding->before, &before, error) ||
      !cite_file(ledger, record, "after", after_path, &after, error) ||
      !cite_file(ledger, record, "module", module, NULL, error))
    return false;
  record_set_context(record, "change", pass_change_of(culprit, finding->step->pass, before, after));
  record_set_context(record, "fuses", json_boolean(g_file_test(fuses, G_FILE_TEST_EXISTS)));
  return true;
}

static bool claim_finding(Ledger *ledger, const Legs *legs, const json_t *culprit,
                          const PassFinding *finding, GError **error) {
  json_t *record = claim_for(ledger, legs, culprit, finding->side, "pass",
                             (Trial *[]){finding->without, finding->with}, error);
  if (!record)
    return false;
  const Step *step = finding->step;
  json_object_update_new(
      record_whole_context(record),
      json_pack("{ss ss ss? ss ss ss ss so}", "role", pass_role_names[finding->role], "pass",
                step->pass, "argument", step->argument, "stage", pass_stage_names[step->stage],
                "symbol", step->symbol ? step->symbol : "", "step", step->id, "side",
                side_names[finding->side], "compiler", json_text(finding->compiler->path)));
  json_t *other = finding->other_run ? ledger_cite_trial(ledger, finding->other_run, error) : NULL;
  if (other)
    record_set_evidence(record, "other_side", other);
  g_autofree char *steps = g_build_filename(finding->survey->folder, BMOA_STEPS_LIST, NULL);
  return (other || !finding->other_run) && cite_file(ledger, record, "steps", steps, NULL, error) &&
         add_code(ledger, record, culprit, finding, error);
}

/* The trail's list is only needed where no experiment has shown the passes. */
static void name_passes(const json_t *records, json_t *culprit) {
  g_autoptr(json_t) pairs = pass_records_of(records, culprit, "pass");
  const json_t *named = pass_record_to_name(pairs);
  record_set_context(culprit, "pass",
                     named ? json_incref(record_context(named, "pass")) : json_null());
  if (!named)
    return;
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  json_t *passes = json_array();
  for (size_t i = 0; i < json_array_size(pairs); i++) {
    const json_t *pair = json_array_get(pairs, i);
    json_t *name = record_context(pair, "pass");
    if ((pair == named || pass_role_rewrites(pass_role_of(pair))) &&
        g_hash_table_add(seen, (gpointer)json_string_value(name)))
      json_array_append(passes, name);
  }
  json_object_set_new(record_evidence(culprit, "corroborating"), "passes", passes);
}

static bool claim_search(Ledger *ledger, const Legs *legs, const CulpritPass *pass,
                         GError **error) {
  const PassSearch *search = pass->search;
  for (unsigned i = 0; search->crossed[0] && i < PASS_STAGES; i++) {
    json_t *record =
        claim_for(ledger, legs, pass->record, CANDIDATE, "crossing", &search->crossed[i], error);
    if (!record)
      return false;
    record_set_context(record, "stage", json_string(pass_stage_names[search->crossed_stages[i]]));
  }
  FOR_EACH (const PassFinding, finding, search->findings)
    if (!claim_finding(ledger, legs, pass->record, finding, error))
      return false;
  return true;
}

/* As the answer lists them. Those of the first divergence have no entry yet. */
static GArray *largest_first(const json_t *records, const GArray *claimed) {
  g_autoptr(json_t) culprits = culprit_records(records);
  GArray *passes = culprit_passes_new();
  for (size_t i = 0; i < json_array_size(culprits); i++) {
    CulpritPass pass = {.record = json_array_get(culprits, i)};
    FOR_EACH (const CulpritPass, known, claimed)
      pass = known->record == pass.record ? *known : pass;
    g_array_append_val(passes, pass);
  }
  return passes;
}

bool claim_passes(Ledger *ledger, const Legs *legs, const GArray *claimed, GError **error) {
  g_autoptr(GArray) passes = largest_first(ledger->records, claimed);
  if (!culprit_passes_find(passes, legs, error))
    return false;
  FOR_EACH (const CulpritPass, pass, passes) {
    if (pass->unknown)
      record_set_context(pass->record, "pass_unknown", json_text(pass->unknown));
    if (pass->search && !claim_search(ledger, legs, pass, error))
      return false;
    name_passes(ledger->records, pass->record);
  }
  return true;
}
