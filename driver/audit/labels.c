/* Derives each mechanism label again from the pairs, whose metrics have been checked. */
#include "audit/audit.h"
#include "matrix/label.h"
#include "matrix/tables.h"
#include "records/code.h"

static const char *context_text(const json_t *record, const char *key) {
  return json_string_value(record_context(record, key));
}

static bool is_pair(const json_t *record) {
  return record_is_about(record, "mechanism") || record_is_about(record, "finer-pair");
}

static PairResults pair_results_of(const json_t *group) {
  PairResults pairs = {0};
  bool control_differs = false;
  for (size_t i = 0; i < json_array_size(group); i++) {
    const json_t *record = json_array_get(group, i);
    control_differs |= record_is_about(record, "control") && record_deviates(record);
    CodeEvidence code = code_evidence_of_record(record);
    FOR_EACH_MECHANISM (tested,
                        is_pair(record) ? mechanism_named(context_text(record, "tested")) : 0)
      attribution_add_pair(&pairs, tested,
                           g_strcmp0(context_text(record, "direction"), "added") == 0,
                           record_deviates(record), &code);
  }
  pairs.removed = control_differs ? 0 : pairs.removed;
  return pairs;
}

static const char *label_of_pair(Audit *audit, const json_t *record, PairResults pairs) {
  Role role = ROLE_NONE;
  FOR_EACH_MECHANISM (mechanism, mechanism_named(context_text(record, "tested")))
    role = attribution_role(pairs, mechanism);
  audit_expect_text(audit, record, "context.role", record_context(record, "role"), role_name(role));
  return role == ROLE_NONE ? "unknown" : context_text(record, "tested");
}

static const char *label_of_program(Audit *audit, const json_t *record, PairResults pairs) {
  g_autoptr(json_t) supported = mechanisms_to_json(attribution_supported(pairs));
  audit_expect(audit, record, "context.mechanisms", record_context(record, "mechanisms"),
               supported);
  return causes_label(audit_causes(audit, record),
                      attribution_label(attribution_causes(pairs),
                                        json_is_true(record_context(record, "removable"))));
}

static const json_t *ablation_in(const json_t *group) {
  g_autoptr(json_t) ablations = records_about(group, "ablation");
  return json_array_get(ablations, 0);
}

/* `group` holds the records of one analysis, or of one instance of a study. */
static const char *label_of(Audit *audit, const json_t *record, const json_t *group,
                            const json_t *siblings) {
  if (is_pair(record))
    return label_of_pair(audit, record, pair_results_of(group));
  if (record_is_about(record, "program") || record_is_about(record, "finer"))
    return label_of_program(audit, record, pair_results_of(group));
  if (record_is_about(record, "culprit") && record_context(record, "divergence"))
    return audit_origin(audit, record);
  if (record_is_about(record, "culprit"))
    return attribution_culprit_label(pair_results_of(group),
                                     mechanisms_from_json(record_context(record, "mechanisms")),
                                     json_is_true(record_context(record, "separated")));
  if (record_is_about(record, "ablation"))
    return label_of_ablation(record, siblings);
  if (record_is_about(record, "instance") || record_is_about(record, "reference"))
    return label_of_instance(record, ablation_in(group));
  return "unknown";
}

static json_t *bucket_of(json_t *buckets, const json_t *record, const char *columns) {
  g_autofree char *key = row_key(record_whole_context(record), columns);
  if (!json_object_get(buckets, key))
    json_object_set_new(buckets, key, json_array());
  return json_object_get(buckets, key);
}

static bool has_derived_label(const json_t *record) {
  return !record_is_about(record, "output") && !record_is_about(record, "repeats") &&
         !record_is_static(record);
}

void audit_labels(Audit *audit) {
  static const char instance[] = "compiler kernel case configuration";
  static const char same_case[] = "compiler kernel case";
  g_autoptr(json_t) groups = json_object();
  g_autoptr(json_t) ablations = json_object();
  size_t i = 0;
  json_t *record = NULL;
  json_array_foreach (audit->records, i, record) {
    if (has_derived_label(record))
      json_array_append(bucket_of(groups, record, instance), record);
    if (record_is_about(record, "ablation"))
      json_array_append(bucket_of(ablations, record, same_case), record);
  }
  json_array_foreach (audit->records, i, record) {
    if (!has_derived_label(record))
      continue;
    const char *label = label_of(audit, record, bucket_of(groups, record, instance),
                                 bucket_of(ablations, record, same_case));
    audit_expect_text(audit, record, "mechanism", json_object_get(record, "mechanism"),
                      record_deviates(record) ? label : "none");
    bool is_remedy = record_is_about(record, "fix") || record_is_about(record, "alternative") ||
                     record_is_about(record, "side-fix");
    if (is_remedy ? record_deviates(record)
                  : record_is_about(record, "culprit") && !record_deviates(record))
      audit_problem(audit, record, "conservative support: its pair does not bear it out");
  }
}
