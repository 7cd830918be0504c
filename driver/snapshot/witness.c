#include "snapshot/witness.h"

#define NOT_STORED "left as it was"

bool outcomes_agree(const Outcome *left, const Outcome *right) {
  if (left->is_brief)
    return !right->end && left->digest == (guint8)right->digest;
  return left->end == right->end &&
         (left->end || (left->digest == right->digest && left->values == right->values));
}

static const Value *find_place(const Value *values, size_t count, Value place) {
  for (const Value *value = values; value < values + count; value++)
    if (value->region == place.region && value->offset == place.offset)
      return value;
  return NULL;
}

/* The first of `values` that `others` lacks or has with other bits. */
static const Value *first_unmatched(const Value *values, size_t count, const Value *others,
                                    size_t other_count) {
  for (size_t i = 0; i < count; i++) {
    bool is_in_step = i < other_count && find_place(&others[i], 1, values[i]);
    const Value *other = is_in_step ? &others[i] : find_place(others, other_count, values[i]);
    if (!other || other->bits != values[i].bits)
      return &values[i];
  }
  return NULL;
}

bool outcomes_show_difference(const Outcome *left, const Outcome *right) {
  return left->end != right->end || left->sample_count != right->sample_count ||
         first_unmatched(left->samples, left->sample_count, right->samples, right->sample_count);
}

static json_t *input_of(const Call *call) {
  json_t *input = json_object();
  const GPtrArray *names = call->signature->region_names;
  if (call->copy && call->copy < names->len && call->original < names->len)
    json_object_set_new(input, names->pdata[call->copy],
                        json_sprintf("the same array as %s", (char *)names->pdata[call->original]));
  FOR_EACH (const Value, value, call->inputs) {
    g_autofree char *name = signature_place_name(call->signature, *value, true);
    g_autofree char *text = signature_value_text(call->signature, *value, false);
    const char *before = json_get_text(input, name);
    if (text)
      json_object_set_new(input, name,
                          json_sprintf("%s%s%s", before ? before : "", before ? " " : "", text));
  }
  return input;
}

static json_t *value_text(const Signature *signature, const Value *value) {
  g_autofree char *text = value ? signature_value_text(signature, *value, true) : NULL;
  return json_string(text ? text : NOT_STORED);
}

static json_t *whole_text(const Outcome *outcome, const Program *program) {
  g_autofree char *failure = outcome_failure(outcome, program);
  if (outcome->is_brief)
    return json_sprintf("gives values with a digest that ends in %02x", outcome->digest);
  return outcome->end ? json_text(failure)
                      : json_sprintf("gives %" G_GUINT64_FORMAT " values with the digest %08x",
                                     outcome->values, outcome->digest);
}

/* `place` is NULL if no single value is known to differ. */
static json_t *witness_at(const Value *place, const Outcome *before, const Value *old_values,
                          size_t old_count, const Call *after) {
  const Outcome *now = array_start(after->outcomes);
  const Signature *signature = after->signature;
  json_t *witness =
      json_pack("{so si}", "input", input_of(after), "input_number", (int)now->number);
  bool has_place = place && !now->end && !before->end;
  g_autofree char *name = has_place ? signature_place_name(signature, *place, false) : NULL;
  json_object_set_new(witness, "place", json_text(name));
  json_object_set_new(witness, "ref",
                      has_place ? value_text(signature, find_place(old_values, old_count, *place))
                                : whole_text(before, after->routine->program));
  json_object_set_new(witness, "cur",
                      has_place ? value_text(signature, find_place(array_start(after->values),
                                                                   after->values->len, *place))
                                : whole_text(now, after->routine->program));
  return witness;
}

json_t *witness_of_change(const Outcome *before, const Call *after) {
  const Outcome *now = array_start(after->outcomes);
  const Value *place = first_unmatched(before->samples, before->sample_count,
                                       array_start(after->values), after->values->len);
  /* Samples are the first places in a fixed order, so a new sample is a place that was not stored.
   */
  if (!place && !before->is_brief)
    place = first_unmatched(now->samples, now->sample_count, before->samples, before->sample_count);
  return witness_at(place, before, before->samples, before->sample_count, after);
}

json_t *witness_of_twins(const Call *scalar, const Call *simd) {
  const Value *expected = array_start(scalar->values);
  const Value *found = array_start(simd->values);
  const Value *place = first_unmatched(expected, scalar->values->len, found, simd->values->len);
  if (!place)
    place = first_unmatched(found, simd->values->len, expected, scalar->values->len);
  return witness_at(place, array_start(scalar->outcomes), expected, scalar->values->len, simd);
}
