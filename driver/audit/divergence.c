/* Checks what the records say of the operations at which two strict builds part. */
#include "audit/audit.h"

static Sign sign_of(const json_t *record) {
  return sign_named(json_get_text(record_context(record, "divergence"), "sign"));
}

Causes audit_causes(Audit *audit, const json_t *program) {
  g_autoptr(json_t) culprits = records_about(audit->records, "culprit");
  Causes causes = 0;
  for (size_t i = 0; i < json_array_size(culprits); i++)
    causes |= 1U << sign_table[sign_of(json_array_get(culprits, i))].cause;
  g_autoptr(json_t) names = causes_to_json(causes);
  if (json_array_size(names) || record_context(program, "causes"))
    audit_expect(audit, program, "context.causes", record_context(program, "causes"), names);
  return causes;
}

static bool sides_share(const json_t *executions, const char *key) {
  return json_equal(json_object_get(json_object_get(executions, "baseline"), key),
                    json_object_get(json_object_get(executions, "candidate"), key));
}

static bool is_replay(const Audit *audit, const json_t *id) {
  g_autoptr(json_t) replays = records_about(audit->records, "replay");
  for (size_t i = 0; i < json_array_size(replays); i++)
    if (json_equal(json_object_get(json_array_get(replays, i), "id"), id))
      return true;
  return false;
}

const char *audit_origin(Audit *audit, const json_t *record) {
  const json_t *divergence = record_context(record, "divergence");
  const SignInfo *sign = &sign_table[sign_of(record)];
  const CauseInfo *cause = &cause_table[sign->cause];
  if (sign->has_same_operands && !sides_share(json_object_get(divergence, "blamed"), "operands"))
    audit_problem(audit, record, "conservative support: its cause needs the same operands");
  if (json_is_true(json_object_get(divergence, "confirmed")) !=
      is_replay(audit, record_context(record, "confirmed_by")))
    audit_problem(audit, record, "conservative support: only a replay confirms it");
  if (cause->sanitizer)
    audit_expect_text(audit, record, "outcome", json_object_get(record, "outcome"), "unknown");
  return cause->name;
}
