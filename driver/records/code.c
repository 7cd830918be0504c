#include "records/code.h"

#include "records/record.h"

static json_t *counts_to_json(const CodeEvidence *code, const guint32 *counts) {
  json_t *json = json_object();
  for (Mark mark = 0; mark < MARK_KINDS; mark++)
    if (code->looked_at & (1U << mark))
      json_object_set_new(json, mark_names[mark], json_integer(counts[mark]));
  return json;
}

json_t *code_evidence_to_json(const CodeEvidence *code) {
  return json_pack("{si so so}", "rewrites", (int)code->rewrites, "base",
                   counts_to_json(code, code->without), "changed",
                   counts_to_json(code, code->with));
}

/* The two runs of a screen's pair may be of one program, which holds the code of both. */
static bool ran_other_code(const json_t *record) {
  const char *part = g_strcmp0(json_string_value(record_evidence(record, "pair")), "screen") == 0
                         ? "variant"
                         : "program";
  return !json_equal(json_object_get(record_evidence(record, "base"), part),
                     json_object_get(record_evidence(record, "changed"), part));
}

CodeEvidence code_evidence_of_record(const json_t *record) {
  const json_t *stored = record_evidence(record, "code");
  const json_t *base =
      stored ? json_object_get(stored, "base") : record_evidence(record, "base_assembly");
  const json_t *changed =
      stored ? json_object_get(stored, "changed") : record_evidence(record, "assembly");
  CodeEvidence code = {.differs = ran_other_code(record),
                       .rewrites = (unsigned)json_get_int(stored, "rewrites")};
  for (Mark mark = 0; mark < MARK_KINDS; mark++) {
    const json_t *without = json_object_get(base, mark_names[mark]);
    const json_t *with = json_object_get(changed, mark_names[mark]);
    code.looked_at |= without && with ? 1U << mark : 0;
    code.without[mark] = (guint32)json_integer_value(without);
    code.with[mark] = (guint32)json_integer_value(with);
  }
  return code;
}
