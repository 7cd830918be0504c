#include "records/record.h"

json_t *record_append(json_t *records, const char *baseline, const char *subject,
                      const char *mechanism, const char *outcome, json_t *numerics) {
  json_t *record = json_pack("{si so ss ss ss so s{ss} s{}}", "schema", RECORD_SCHEMA, "id",
                             json_sprintf("r%zu", json_array_size(records) + 1), "baseline",
                             baseline, "mechanism", mechanism, "outcome", outcome, "numerics",
                             numerics, "context", "subject", subject, "evidence");
  json_array_append_new(records, record);
  return record;
}

void record_adopt(json_t *records, json_t *record) {
  json_array_append(records, record);
  json_object_set_new(record, "id", json_sprintf("r%zu", json_array_size(records)));
}

json_t *record_append_repeats(json_t *records, size_t runs, const json_t *listed) {
  json_t *unstable = json_array();
  json_t *set_aside = json_array();
  for (size_t i = 0; i < json_array_size(listed); i++) {
    json_t *entry = json_array_get(listed, i);
    const char *reason = json_get_text(entry, "reason");
    bool is_steady = g_strcmp0(reason, "clock") == 0 || g_strcmp0(reason, "build") == 0;
    json_array_append(is_steady ? set_aside : unstable, entry);
  }
  bool varies = json_array_size(unstable) > 0;
  return record_append(
      records, "reproducibility", "repeats", varies ? "nondeterminism" : "none",
      varies ? "unknown" : "neutral",
      json_pack("{si so so}", "runs", (int)runs, "unstable", unstable, "set_aside", set_aside));
}

void record_set_context(json_t *record, const char *key, json_t *value) {
  json_object_set_new(json_object_get(record, "context"), key, value);
}

void record_set_evidence(json_t *record, const char *key, json_t *value) {
  json_object_set_new(json_object_get(record, "evidence"), key, value);
}

json_t *record_whole_context(const json_t *record) {
  return json_object_get(record, "context");
}

json_t *record_context(const json_t *record, const char *key) {
  return json_object_get(record_whole_context(record), key);
}

json_t *record_numerics(const json_t *record, const char *key) {
  return json_object_get(json_object_get(record, "numerics"), key);
}

json_t *record_evidence(const json_t *record, const char *key) {
  return json_object_get(json_object_get(record, "evidence"), key);
}

bool record_is_about(const json_t *record, const char *subject) {
  return g_strcmp0(json_string_value(record_context(record, "subject")), subject) == 0;
}

bool description_misses_goal(const json_t *description) {
  const json_t *misses = json_object_get(description, "misses_goal");
  return misses ? json_is_true(misses) : json_get_int(description, "deviating") > 0;
}

bool record_deviates(const json_t *record) {
  return description_misses_goal(json_object_get(record, "numerics"));
}

json_t *records_about(const json_t *records, const char *subject) {
  json_t *found = json_array();
  for (size_t i = 0; i < json_array_size(records); i++) {
    json_t *record = json_array_get(records, i);
    if (record_is_about(record, subject))
      json_array_append(found, record);
  }
  return found;
}

json_t *record_numerics_of(const json_t *description) {
  json_t *numerics = json_object();
  json_t *first = json_array_get(json_object_get(description, "outputs"), 0);
  json_object_update(
      numerics, first ? first : json_array_get(json_object_get(description, "equal_outputs"), 0));
  json_object_update(numerics, (json_t *)description);
  json_object_del(numerics, "outputs");
  json_object_del(numerics, "tolerated_outputs");
  json_object_del(numerics, "equal_outputs");
  json_object_del(numerics, "outcome");
  return numerics;
}

const char *record_outcome_of(const json_t *description) {
  bool deviates = json_integer_value(json_object_get(description, "deviating")) > 0;
  return deviates ? json_get_text(description, "outcome") : "neutral";
}
