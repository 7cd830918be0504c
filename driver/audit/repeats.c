/* Learns again from the cited runs what is set aside, and holds the records and the stored rules of
 * comparison to the result. */
#include "audit/audit.h"
#include "compare/learning.h"

static const char *context_text(const json_t *record, const char *key) {
  return json_string_value(record_context(record, key));
}

static RunsKind kind_of(const json_t *record) {
  RunsKind kind = RUNS_KIND_COUNT - 1;
  while (kind > RUNS_OF_BASELINE &&
         (g_strcmp0(runs_kind_names[kind].build, context_text(record, "build")) != 0 ||
          g_strcmp0(runs_kind_names[kind].experiment, context_text(record, "experiment")) != 0))
    kind--;
  return kind;
}

/* A study repeats each program alone. The repeats of two sides name their builds. */
static bool is_of_a_side(const json_t *record) {
  return record_is_about(record, "repeats") && context_text(record, "build");
}

static bool open_group(Audit *audit, const json_t *record, GArray *groups, GPtrArray *opened,
                       GError **error) {
  GPtrArray *runs = run_groups_add(groups, kind_of(record));
  const json_t *cited = record_evidence(record, "repeats");
  for (size_t i = 0; i < json_array_size(cited); i++) {
    const Observation *run = audit_open_run(audit, json_array_get(cited, i), opened, error);
    if (!run)
      return false;
    g_ptr_array_add(runs, (gpointer)run);
  }
  return runs->len > 1 || fail(error, "it cites no two runs");
}

static void check_record(Audit *audit, const json_t *record, const RunGroup *group, bool is_old) {
  g_autoptr(json_t) expected = json_array();
  const json_t *again = record_append_repeats(
      expected, group->runs->len, is_old ? record_numerics(record, "unstable") : group->set_aside);
  if (is_old)
    json_object_del(json_object_get(again, "numerics"), "set_aside");
  static const char *const parts[] = {"numerics", "mechanism", "outcome"};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    audit_expect(audit, record, parts[i], json_object_get(record, parts[i]),
                 json_object_get(again, parts[i]));
}

bool audit_repeats(Audit *audit, size_t index, GError **error) {
  const json_t *first = json_array_get(audit->records, index);
  if (is_of_a_side(first) && index && is_of_a_side(json_array_get(audit->records, index - 1)))
    return true;
  g_autoptr(GPtrArray) opened = g_ptr_array_new_with_free_func((GDestroyNotify)observation_free);
  g_autoptr(GArray) groups = run_groups_new();
  g_autoptr(Comparator) comparator = audit_open_comparator(audit, first, error);
  do {
    if (!comparator || !open_group(audit, json_array_get(audit->records, index + groups->len),
                                   groups, opened, error))
      return false;
  } while (is_of_a_side(first) &&
           is_of_a_side(json_array_get(audit->records, index + groups->len)));

  bool is_old = comparator_is_of_version_1(comparator);
  g_autoptr(json_t) stored = comparator_to_json(comparator);
  if (!is_old)
    comparator_learn(comparator, groups);
  g_autoptr(json_t) learned = comparator_to_json(comparator);
  if (is_of_a_side(first) && !json_equal(stored, learned))
    audit_problem(audit, first, "its comparator sets aside other outputs than the repeats give");
  for (guint i = 0; i < groups->len; i++)
    check_record(audit, json_array_get(audit->records, index + i),
                 &g_array_index(groups, RunGroup, i), is_old);
  return true;
}
