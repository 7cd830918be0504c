#include "matrix/label.h"

#include "records/code.h"
#include "records/record.h"

static bool code_agrees(const json_t *record, BmoaMechanism mechanism) {
  CodeEvidence code = code_evidence_of_record(record);
  return attribution_code_agrees(mechanism, &code);
}

/* The mechanism that `isolating` tests, if its pair differs and the code of both agrees with it. */
static BmoaMechanisms supported_in(const json_t *record, const json_t *isolating) {
  const char *tested = json_string_value(record_context(isolating, "tested"));
  FOR_EACH_MECHANISM (mechanism, tested && record_deviates(isolating) ? mechanism_named(tested) : 0)
    if (code_agrees(isolating, mechanism) && code_agrees(record, mechanism))
      return BMOA_ONLY(mechanism);
  return 0;
}

static bool includes(const json_t *record, const json_t *part) {
  const json_t *names = record_context(record, "includes");
  for (size_t i = 0; i < json_array_size(names); i++)
    if (json_equal(json_array_get(names, i), record_context(part, "configuration")))
      return true;
  return false;
}

const char *label_of_ablation(const json_t *record, const json_t *siblings) {
  if (!record_deviates(record))
    return "none";
  const char *tested = json_string_value(record_context(record, "tested"));
  if (tested)
    return supported_in(record, record) ? tested : "unknown";

  BmoaMechanisms supported = 0;
  for (size_t i = 0; i < json_array_size(siblings); i++) {
    const json_t *sibling = json_array_get(siblings, i);
    if (includes(record, sibling))
      supported |= supported_in(record, sibling);
  }
  /* One part that acts alone does not rule the others out, so it never becomes the label. */
  if (__builtin_popcount(supported) > 1)
    return "mixed";
  return code_evidence_of_record(record).differs ? "ambiguous" : "unknown";
}

/* An ablation explains the step from strict only if its pair has strict's bits. */
const char *label_of_instance(const json_t *record, const json_t *ablation) {
  if (!record_deviates(record))
    return "none";
  return json_equal(record_numerics(record, "strict_bits"),
                    record_numerics(ablation, "strict_bits"))
             ? json_get_text(ablation, "mechanism")
             : "unknown";
}
