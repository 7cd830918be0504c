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

static json_int_t differences_in(const json_t *record) {
  return json_integer_value(record_numerics(record, "deviating"));
}

/* A replay must remove all differences, or some of those between the strict builds. */
static bool is_replay(const Audit *audit, const json_t *id) {
  json_int_t between_strict = 1;
  const json_t *replay = NULL;
  for (size_t i = 0; i < json_array_size(audit->records); i++) {
    const json_t *record = json_array_get(audit->records, i);
    if (record_is_about(record, "leftover") && record_context(record, "leg"))
      between_strict = differences_in(record);
    if (record_is_about(record, "replay") && json_equal(json_object_get(record, "id"), id))
      replay = record;
  }
  return replay && differences_in(replay) < between_strict;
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
