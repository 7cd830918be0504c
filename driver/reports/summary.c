#include "reports/summary.h"

#include "records/pass.h"
#include "reports/headline.h"

/* Copies the keys that `from` has. The list ends with NULL. */
static G_GNUC_NULL_TERMINATED json_t *pick(json_t *to, const json_t *from, ...) {
  va_list keys;
  va_start(keys, from);
  for (const char *key; (key = va_arg(keys, const char *));)
    if (json_object_get(from, key))
      json_object_set(to, key, json_object_get(from, key));
  va_end(keys);
  return to;
}

static void add_passes(json_t *culprit, const json_t *records, const json_t *record) {
  g_autoptr(json_t) passes = pass_records_of(records, record, "pass");
  g_autoptr(json_t) crossings = pass_records_of(records, record, "crossing");
  g_autoptr(json_t) pairs = json_array();
  g_autoptr(json_t) stages = json_array();
  for (size_t i = 0; i < json_array_size(passes); i++) {
    const json_t *pass = json_array_get(passes, i);
    json_t *pair = pick(json_object(), record_whole_context(pass), "role", "pass", "argument",
                        "stage", "symbol", "side", "change", NULL);
    json_object_set_new(pair, "named", json_boolean(pass == pass_record_to_name(passes)));
    json_object_set(pair, "record", json_object_get(pass, "id"));
    json_array_append_new(pairs, pair);
  }
  for (size_t i = 0; i < json_array_size(crossings); i++)
    if (record_deviates(json_array_get(crossings, i)))
      json_array_append(stages, record_context(json_array_get(crossings, i), "stage"));
  pick(culprit, record_whole_context(record), "pass", "pass_unknown", NULL);
  if (record_context(record, "pass"))
    json_object_set(culprit, "pass_pairs", pairs);
  if (json_array_size(crossings))
    json_object_set(culprit, "stages", stages);
}

/* The first divergence cannot always try its culprits one by one. */
static bool shares_runs(const json_t *culprits, const json_t *record) {
  for (size_t i = 0; record_context(record, "divergence") && i < json_array_size(culprits); i++) {
    const json_t *other = json_array_get(culprits, i);
    if (other != record &&
        json_equal(record_evidence(other, "base"), record_evidence(record, "base")) &&
        json_equal(record_evidence(other, "changed"), record_evidence(record, "changed")))
      return true;
  }
  return false;
}

static json_t *culprits_of(const json_t *records) {
  g_autoptr(json_t) found = culprit_records(records);
  json_t *culprits = json_array();
  for (size_t i = 0; i < json_array_size(found); i++) {
    const json_t *record = json_array_get(found, i);
    json_t *culprit =
        pick(json_object(), record_whole_context(record), "function", "file", "lines",
             "lines_searched", "side", "holds_inlined", "lines_elsewhere", "mechanisms", "symbol",
             "instantiated_from", "callers", "divergence", "folded_call", NULL);
    pick(culprit, record_evidence(record, "corroborating"), "passes", "rewrites", NULL);
    add_passes(culprit, records, record);
    pick(culprit, record, "outcome", "mechanism", NULL);
    pick(culprit, json_object_get(record, "numerics"), "deviating", "largest_relative", "severity",
         NULL);
    if (shares_runs(found, record))
      json_object_set_new(culprit, "shares_size", json_true());
    if (culprit_worst_output(record))
      json_object_set(culprit, "size", (json_t *)culprit_worst_output(record));
    json_object_set(culprit, "record", json_object_get(record, "id"));
    json_array_append_new(culprits, culprit);
  }
  return culprits;
}

static json_t *outputs_of(const json_t *records, const json_t *program, bool tolerated) {
  g_autoptr(json_t) found = records_about(records, "output");
  json_t *outputs = json_array();
  for (size_t i = 0; i < json_array_size(found); i++) {
    const json_t *record = json_array_get(found, i);
    if (json_equal(json_object_get(record, "baseline"), json_object_get(program, "baseline")) &&
        json_is_true(record_context(record, "tolerated")) == tolerated)
      json_array_append(outputs, json_object_get(record, "numerics"));
  }
  return outputs;
}

/* Appends each output of the repeats' lists `key` once. Both sides' texts come together. */
static json_t *add_set_aside(json_t *list, const json_t *records, const char *key) {
  g_autoptr(json_t) found = records_about(records, "repeats");
  g_autoptr(json_t) seen = json_object();
  for (size_t r = 0; r < json_array_size(found); r++) {
    const json_t *outputs = record_numerics(json_array_get(found, r), key);
    for (size_t i = 0; i < json_array_size(outputs); i++) {
      json_t *output = json_array_get(outputs, i);
      const char *id = json_get_text(output, "id");
      json_t *known = id ? json_object_get(seen, id) : NULL;
      if (known && !json_get_text(known, "second") &&
          g_strcmp0(json_get_text(known, "reason"), "build") == 0)
        pick(known, output, "second", NULL);
      if (known || !id)
        continue;
      json_t *entry = json_pack("{ss}", "reason", "varies");
      json_object_update(entry, output);
      json_object_set(seen, id, entry);
      json_array_append_new(list, entry);
    }
  }
  return list;
}

static json_t *roles_of(const json_t *records) {
  g_autoptr(json_t) pairs = records_about(records, "mechanism");
  json_t *roles = json_object();
  for (size_t i = 0; i < json_array_size(pairs); i++) {
    const json_t *context = record_whole_context(json_array_get(pairs, i));
    if (g_strcmp0(json_get_text(context, "role"), "none") != 0)
      json_object_set(roles, json_get_text(context, "tested"), json_object_get(context, "role"));
  }
  return roles;
}

static json_t *remedies_of(const json_t *records, const char *subject) {
  g_autoptr(json_t) found = records_about(records, subject);
  json_t *remedies = json_array();
  for (size_t i = 0; i < json_array_size(found); i++)
    json_array_append_new(remedies,
                          pick(json_object(), record_whole_context(json_array_get(found, i)),
                               "compile_flags", "link_flags", "only_files", "policy", "reach",
                               "speed", "edits", "gives", "side", NULL));
  return remedies;
}

/* Released records have neither a goal nor sizes. */
static void add_severity(json_t *summary, const json_t *program) {
  json_t *leading = json_object_get(summary, "first_mismatch");
  const char *severity = json_is_object(leading) ? "significant" : "unknown";
  if (!json_is_object(leading))
    leading = json_array_get(json_object_get(summary, "outputs"), 0);
  json_object_update_new(summary, json_pack("{ss sb ss? s[O*]}", "goal", "bits", "misses_goal",
                                            record_deviates(program), "severity",
                                            leading ? severity : NULL, "worst", leading));
  pick(summary, record_whole_context(program), "goal", "failure", "changed_tests", NULL);
  pick(summary, json_object_get(program, "numerics"), "misses_goal", "severity", "worst",
       "suggested_tolerance", NULL);
  json_object_set_new(summary, "headline", headline_of(summary, program));
}

static json_t *amplifiers_of(const json_t *records) {
  g_autoptr(json_t) found = records_about(records, "amplifier");
  json_t *amplifiers = json_array();
  for (size_t i = 0; i < json_array_size(found); i++) {
    const json_t *record = json_array_get(found, i);
    json_t *amplifier = pick(json_object(), record_whole_context(record), "function", "file",
                             "line", "kind", "digits_lost", "inside", "output", NULL);
    json_object_set(amplifier, "record", json_object_get(record, "id"));
    json_array_append_new(amplifiers, amplifier);
  }
  return amplifiers;
}

json_t *summary_of(const json_t *records) {
  g_autoptr(json_t) programs = records_about(records, "program");
  g_autoptr(json_t) leftovers = records_about(records, "leftover");
  g_autoptr(json_t) fixes = remedies_of(records, "fix");
  const json_t *program = json_array_get(programs, 0);
  if (!program)
    return NULL;
  const json_t *numerics = json_object_get(program, "numerics");
  json_t *summary = json_pack("{si sb}", "schema", RECORD_SCHEMA, "deviates",
                              json_get_int(numerics, "deviating"));
  pick(summary, program, "baseline", "mechanism", "outcome", NULL);
  pick(summary, record_whole_context(program), "sides", "alike", "restated", "mechanisms", "files",
       "complete", "undecided", "causes", "unexplained", "no_reference", "cost", NULL);
  pick(summary, numerics, "compared", "deviating", "counts", "mismatches", "first_mismatch",
       "arrays", "shadow", NULL);
  json_t *unstable = add_set_aside(json_array(), records, "unstable");
  json_object_update_new(
      summary,
      json_pack("{so so so so so so sb sO? so}", "roles", roles_of(records), "culprits",
                culprits_of(records), "outputs", outputs_of(records, program, false), "tolerated",
                outputs_of(records, program, true), "unstable", unstable, "set_aside",
                add_set_aside(json_copy(unstable), records, "set_aside"), "leftover",
                json_array_size(leftovers) > 0, "fix", json_array_get(fixes, 0), "alternatives",
                remedies_of(records, "alternative")));
  json_object_set_new(summary, "amplifiers", amplifiers_of(records));
  json_object_set_new(summary, "side_fixes", remedies_of(records, "side-fix"));
  g_autoptr(json_t) origins = records_about(records, "first-nan");
  if (json_array_size(origins)) {
    json_t *origin = json_object();
    pick(origin, record_whole_context(json_array_get(origins, 0)), "value", "side", "output",
         "shown_by", "function", "file", "line", NULL);
    json_object_set_new(summary, "first_nan", origin);
  }
  add_severity(summary, program);
  return summary;
}
