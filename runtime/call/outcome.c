#include "call/outcome.h"

#include "call/inputs.h"
#include "call/invoke.h"
#include "call/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A step is about an instruction. */
enum { NARROW_STEPS = 4000000, NARROW_PAGES = 512, WIDENING = 16 };
enum { STEPS_PER_PAGE = 1500, STEPS_PER_FAULT = 15000, STEPS_PER_VALUE = 40 };

static uint64_t place_key(Value value) {
  return mix(value.region, (uint64_t)value.offset);
}

static bool comes_later(Value a, Value b) {
  if (a.region == b.region)
    return a.offset > b.offset;
  return a.region == REGION_RESULT || (b.region != REGION_RESULT && a.region > b.region);
}

static void add_value(unsigned region, int64_t offset, uint64_t bits, void *data) {
  Outcome *outcome = data;
  const Input *input = &outcome->input;
  Value value = {input->copy && region == input->copy ? input->original : region, offset, bits};
  uint64_t key = place_key(value);
  outcome->digest += mix(key, bits);
  if (!outcome->values || comes_later(value, outcome->last))
    outcome->last = value;
  uint64_t shuffle = mix(input->number, 0) | 1;
  if (!outcome->values++ || key * shuffle < place_key(outcome->sample) * shuffle)
    outcome->sample = value;
}

static void clear_flags(const Order *order) {
  for (uint32_t i = 0; i < order->head->flag_ranges; i++)
    memset(at_address(CALL_FLAGS + order->flag_ranges[i].first), 0, order->flag_ranges[i].count);
}

Outcome outcome_of_run(Input input, Limits limits) {
  static Input current;
  current = input;
  unsigned factor = limits == LIMITS_WIDE ? WIDENING : 1;
  Outcome outcome = {input, .steps = (int64_t)NARROW_STEPS * factor * factor};
  clear_flags(input.order);
  outcome.end = invoke(&current, NARROW_PAGES * factor, &outcome.steps);
  outcome.import = call_state()->import;
  if (!outcome.end)
    memory_visit_changes(add_value, &outcome);
  outcome.cost = outcome.steps + (int64_t)memory_pages() * STEPS_PER_PAGE +
                 (int64_t)memory_faults() * STEPS_PER_FAULT +
                 (int64_t)outcome.values * STEPS_PER_VALUE;
  return outcome;
}

Outcome outcome_in_place(Outcome apart, Limits limits) {
  Input input = apart.input;
  if (!input.copy || apart.end)
    return apart;
  input.shares_memory = true;
  Outcome shared = outcome_of_run(input, limits);
  shared.cost += apart.cost;
  if (!shared.end && shared.digest != apart.digest)
    shared.end = END_NOT_IN_PLACE;
  shared.digest = apart.digest;
  return shared;
}

void value_print(const char *prefix, Value value) {
  printf("%s%u:%" PRId64 "=%" PRIx64, prefix, value.region, value.offset, value.bits);
}

void outcome_print(const Outcome *outcome) {
  if (outcome->end) {
    printf("e %u %d %u\n", outcome->input.number, outcome->end, outcome->import);
    return;
  }
  printf("o %u %" PRIu64 " %08x %" PRIu64, outcome->input.number, input_size(&outcome->input),
         (uint32_t)outcome->digest, outcome->values);
  if (outcome->values && place_key(outcome->sample) != place_key(outcome->last))
    value_print(" ", outcome->sample);
  if (outcome->values)
    value_print(" ", outcome->last);
  putchar('\n');
}

/* Whether it is an address in a region, or the distance of two regions. */
static bool is_about_addresses(int64_t value) {
  uint64_t half = REGION_BYTES / 2;
  uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
  return size >= half && size < 2 * ARENA && (size + half / 8) % half < half / 4;
}

void flags_visit(const Order *order, void (*visit)(uint32_t flag, void *data), void *data) {
  const uint8_t *flags = at_address(CALL_FLAGS);
  int64_t *compared = at_address(CALL_COMPARED);
  for (const CallFlags *range = order->flag_ranges;
       range < order->flag_ranges + order->head->flag_ranges; range++) {
    for (uint32_t flag = range->first; flag < range->first + range->count; flag++) {
      /* A vectorizer's test for overlap need not tie. */
      if (flags[flag] || (compared[flag] && is_about_addresses(compared[flag])))
        visit(flag, data);
      compared[flag] = 0;
    }
  }
}
