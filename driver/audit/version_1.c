/* Records whose comparator is of version 1. Its rules for text, files and ids are gone, and with
 * them its totals, and it has no digits. Each value that a record shows is still recomputed, with
 * its verdict. */
#include "audit/audit.h"

static bool is_paired_value(const json_t *entry) {
  return g_strcmp0(json_get_text(entry, "kind"), "value") == 0 &&
         g_strcmp0(json_get_text(entry, "mismatch"), "missing") != 0;
}

static bool have_same(const json_t *a, const json_t *b, const char *key) {
  return json_equal(json_object_get(a, key), json_object_get(b, key));
}

static const json_t *find_entry(const json_t *entries, const json_t *stored) {
  const json_t *found = NULL;
  for (size_t i = 0; i < json_array_size(entries); i++) {
    const json_t *entry = json_array_get(entries, i);
    if (have_same(entry, stored, "id"))
      return entry;
    if (!found && have_same(entry, stored, "strict") && have_same(entry, stored, "candidate"))
      found = entry;
  }
  return found;
}

static void check_value(Audit *audit, const json_t *record, const json_t *entries, bool lists_all) {
  const json_t *stored = json_object_get(record, "numerics");
  const json_t *again = is_paired_value(stored) ? find_entry(entries, stored) : NULL;
  if (!again && is_paired_value(stored) && lists_all)
    audit_problem(audit, record, "the evidence has no such value");
  const char *key;
  const json_t *value;
  json_object_foreach ((json_t *)again, key, value) {
    /* In a record on all outputs, the outcome is that of all. */
    const json_t *holder = g_str_equal(key, "outcome") ? record : stored;
    if (g_str_equal(key, "id") || g_str_has_suffix(key, "_digits") ||
        (holder == record && !record_is_about(record, "output")))
      continue;
    g_autofree char *what = g_strconcat(holder == record ? "" : "numerics.", key, NULL);
    audit_expect(audit, record, what, json_object_get(holder, key), value);
  }
}

/* Ids with a colon name a command, whose temporary names the old rules left out. */
static bool has_deviating_real(const json_t *outputs) {
  for (size_t i = 0; i < json_array_size(outputs); i++) {
    const json_t *entry = json_array_get(outputs, i);
    if (is_paired_value(entry) && g_strcmp0(json_get_text(entry, "type"), "integer") != 0 &&
        !strpbrk(json_get_text(entry, "id"), ":@"))
      return true;
  }
  return false;
}

void audit_comparison_of_version_1(Audit *audit, size_t index, const json_t *description) {
  const json_t *record = json_array_get(audit->records, index);
  json_t *outputs = json_object_get(description, "outputs");
  if (!record_deviates(record) && has_deviating_real(outputs))
    audit_problem(audit, record,
                  "numerics.deviating is 0, but the evidence has values that deviate");
  g_autoptr(json_t) entries = json_copy(outputs);
  json_array_extend(entries, json_object_get(description, "tolerated_outputs"));
  json_array_extend(entries, json_object_get(description, "equal_outputs"));
  bool lists_all = (int)json_array_size(entries) >=
                   json_get_int(description, "deviating") + json_get_int(description, "tolerated");
  check_value(audit, record, entries, lists_all);
  while (record_is_about(record = json_array_get(audit->records, ++index), "output")) {
    check_value(audit, record, entries, lists_all);
    audit->recomputed++;
  }
}
