/* Finds the amplifiers again in the cited runs, and holds their records to the result. */
#include "reference/amplifiers.h"
#include "audit/audit.h"

static bool open_all(Audit *audit, const json_t *cited, GPtrArray *runs, GError **error) {
  for (size_t i = 0; i < json_array_size(cited); i++)
    if (!audit_open_run(audit, json_array_get(cited, i), runs, error))
      return false;
  return true;
}

static bool check_all(Audit *audit, const json_t *records, GError **error) {
  const json_t *first = json_array_get(records, 0);
  g_auto(CitedPair) cited = {0};
  if (!audit_open_pair(audit, first, &cited, error))
    return false;
  JudgedPair pair = {cited.comparator, cited.runs->pdata[0], cited.runs->pdata[1], cited.references,
                     cited.reference_count};
  const Observation *run =
      audit_open_run(audit, record_evidence(first, "blame"), cited.runs, error);
  if (!run)
    return false;
  g_autoptr(Amplifiers) found = amplifiers_new(&pair, losses_find(&pair), run);
  guint first_control = cited.runs->len;
  if (!open_all(audit, record_evidence(first, "controls"), cited.runs, error))
    return false;
  guint first_turn = cited.runs->len;
  if (!open_all(audit, record_evidence(first, "turned"), cited.runs, error))
    return false;
  for (guint i = first_control; i + 1 < cited.runs->len; i += 2)
    if (i < first_turn)
      amplifiers_add_control(found, cited.runs->pdata[i], cited.runs->pdata[i + 1]);
    else
      amplifiers_add_turn(found, cited.runs->pdata[i], cited.runs->pdata[i + 1]);
  if (found->list->len != json_array_size(records))
    return fail(error, "there are %zu amplifiers, but the evidence gives %u",
                json_array_size(records), found->list->len);

  g_autoptr(json_t) programs = records_about(audit->records, "program");
  const json_t *program = json_array_get(programs, 0);
  const char *root = json_string_value(record_context(program, "directory"));
  for (guint i = 0; i < found->list->len; i++) {
    const json_t *record = json_array_get(records, i);
    g_autoptr(json_t) expected =
        json_pack("{ss sO*}", "subject", "amplifier", "source", record_context(record, "source"));
    json_object_update_new(
        expected, amplifier_to_json(&g_array_index(found->list, Amplifier, i), root ? root : "/"));
    audit_expect(audit, record, "context", record_whole_context(record), expected);
    audit_expect(audit, record, "numerics", json_object_get(record, "numerics"),
                 json_object_get(program, "numerics"));
  }
  return true;
}

void audit_amplifiers(Audit *audit) {
  g_autoptr(json_t) records = records_about(audit->records, "amplifier");
  g_autoptr(GError) error = NULL;
  if (json_array_size(records) && !check_all(audit, records, &error))
    audit_problem(audit, json_array_get(records, 0), "it cannot be recomputed: %s", error->message);
}
