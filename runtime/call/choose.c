/* Tries numbered inputs in turn, and keeps a spread of ordinary ones and all that reach something
 * new. Every limit counts steps, so the choice is the same on any machine. */
#include "call/inputs.h"
#include "call/memory.h"
#include "call/parity.h"
#include "call/tasks.h"

#include <stdio.h>
#include <string.h>

enum {
  CANDIDATES = 8192,
  PATIENCE = 1536,     /* candidates since the last one that reached something new */
  PLAIN_INPUTS = 1024, /* no snapshot stores those of twins, so they can be many */
  BULK_INPUTS = 768,
  VARIED_INPUTS = 96,   /* with results that no other input has */
  ODD_INPUTS = 24,      /* of each kind */
  WANTED_HITS = 4,      /* one hit may be hidden by what follows it */
  MOST_FAILURES = 1024, /* with no success */
  FEW_RESULTS = 64,     /* a long input with more is no sum */
  CHEAP = 60000         /* an input that is kept even when the budget is spent */
};
/* In steps: of the search, of the ordinary inputs that it keeps, and of all that it keeps. */
static const int64_t SEARCH_BUDGET = 1500000000, SPREAD_BUDGET = 25000000, KEPT_BUDGET = 60000000;
static const int64_t BULK_BUDGET = 30000000;
/* A check has to search for the inputs of twins. */
static const int64_t PLAIN_BUDGET = 150000000;

static uint8_t hits[CALL_MOST_FLAGS];

typedef struct {
  const Order *order;
  int64_t spent, kept_cost;
  unsigned kept, odd[ODD_KINDS], last_gain;
  uint64_t digests[VARIED_INPUTS];
  unsigned varied;
  unsigned failures[END_KINDS];
  Outcome failed[END_KINDS];
} Search;

static void find_fewest_hits(uint32_t flag, void *fewest) {
  if (hits[flag] < *(unsigned *)fewest)
    *(unsigned *)fewest = hits[flag];
}

static void count_hit(uint32_t flag, void *unused) {
  (void)unused;
  if (!hits[flag])
    printf("f %u\n", flag);
  hits[flag] += hits[flag] < WANTED_HITS;
}

static bool adds_variety(const Search *search, const Outcome *outcome) {
  for (unsigned i = 0; i < search->varied; i++)
    if (search->digests[i] == outcome->digest)
      return false;
  return search->varied < VARIED_INPUTS;
}

static bool is_wanted(const Search *search, const Outcome *outcome, unsigned fewest_hits) {
  CallOddity oddity = outcome->input.oddity;
  if (outcome->input.number >= CALL_LONG_INPUTS)
    return outcome->values <= FEW_RESULTS;
  if (outcome->input.number >= CALL_BULK_INPUTS || fewest_hits == 0 ||
      (fewest_hits < WANTED_HITS && search->kept_cost < KEPT_BUDGET))
    return true;
  if (outcome->end || oddity == ODD_SHAPE ||
      (search->kept_cost > SPREAD_BUDGET && outcome->cost > CHEAP))
    return false;
  if (oddity)
    return search->odd[oddity] < ODD_INPUTS;
  return outcome->input.number <
             (search->order->head->is_plain ? PLAIN_INPUTS : CALL_ORDINARY_INPUTS) ||
         adds_variety(search, outcome);
}

static Outcome try_input(Search *search, Input input) {
  Outcome outcome = outcome_in_place(outcome_of_run(input, LIMITS_NARROW), LIMITS_NARROW);
  search->spent += outcome.cost;
  return outcome;
}

static void note_failure(Search *search, const Outcome *outcome) {
  if (!search->failures[outcome->end]++)
    search->failed[outcome->end] = *outcome;
}

/* A negative or huge integer is a fair input where it is data, and not where it is a size. */
static bool is_data(Search *search, const Outcome *odd) {
  Input input = odd->input;
  input.oddity = ODD_NOT;
  Outcome ordinary = try_input(search, input);
  return !ordinary.end && ordinary.digest != odd->digest && ordinary.steps == odd->steps;
}

/* False if the function fails on it. */
static bool consider(Search *search, uint32_t number) {
  Input input = input_of(search->order, number);
  if (input.oddity == ODD_OVERLAP && !input.copy)
    return true;
  Outcome outcome = try_input(search, input);
  /* Code that cannot work in place still has a path for overlap, and that is then accounted for. */
  if (outcome.end && outcome.end != END_NOT_IN_PLACE) {
    note_failure(search, &outcome);
    return false;
  }
  unsigned fewest_hits = WANTED_HITS;
  flags_visit(search->order, find_fewest_hits, &fewest_hits);
  if (!is_wanted(search, &outcome, fewest_hits) ||
      (input.oddity == ODD_INTEGER && fewest_hits && !is_data(search, &outcome)))
    return true;
  /* What depends on memory that nothing wrote is no behaviour. */
  input.poison = 1;
  Outcome again = try_input(search, input);
  if (again.end != outcome.end || again.digest != outcome.digest) {
    outcome.end = END_UNSTABLE;
    note_failure(search, &outcome);
    return false;
  }
  flags_visit(search->order, count_hit, NULL);
  outcome_print(&outcome);
  if (adds_variety(search, &outcome))
    search->digests[search->varied++] = outcome.digest;
  search->kept++;
  search->odd[input.oddity]++;
  search->kept_cost += outcome.cost;
  search->last_gain = fewest_hits ? search->last_gain : number;
  return true;
}

static bool has_field(const Order *order, CallKind kind, unsigned most_bytes) {
  for (uint32_t i = 0; i < order->head->fields; i++)
    if (order->fields[i].kind == kind && order->fields[i].size <= most_bytes)
      return true;
  return false;
}

/* A short sum of small integers is exact in floats, in any order. */
static void consider_long_inputs(Search *search) {
  if (!search->kept || !has_field(search->order, KIND_INTEGER, sizeof(uint16_t)) ||
      !has_field(search->order, KIND_REAL, sizeof(double)))
    return;
  for (unsigned shape = 0; shape < LONG_SHAPES; shape++) {
    uint32_t number = CALL_LONG_INPUTS + shape * LONG_SIZES;
    uint32_t end = number + LONG_SIZES;
    while (number < end && !consider(search, number))
      number++;
  }
}

static void forget_hits(const Order *order) {
  for (uint32_t i = 0; i < order->head->flag_ranges; i++)
    memset(hits + order->flag_ranges[i].first, 0, order->flag_ranges[i].count);
}

static bool has_hit_all(const Order *order) {
  for (uint32_t i = 0; i < order->head->flag_ranges; i++)
    for (uint32_t flag = 0; flag < order->flag_ranges[i].count; flag++)
      if (hits[order->flag_ranges[i].first + flag] < WANTED_HITS)
        return false;
  return true;
}

static bool is_over(const Search *search, uint32_t number) {
  unsigned least =
      search->order->head->is_plain ? PLAIN_INPUTS : CALL_ORDINARY_INPUTS + 8 * ODD_INPUTS;
  return search->spent > (search->order->head->is_plain ? PLAIN_BUDGET : SEARCH_BUDGET) ||
         search->failures[END_PROCESSOR] ||
         number > search->last_gain + (search->kept ? PATIENCE : MOST_FAILURES) ||
         (number >= least && search->kept && has_hit_all(search->order));
}

void task_choose(const Order *order) {
  Search search = {.order = order};
  forget_hits(order);
  for (uint32_t number = 0; number < CANDIDATES && !is_over(&search, number); number++)
    consider(&search, number);
  int64_t end_of_bulk = search.spent + BULK_BUDGET;
  for (uint32_t i = 0; search.kept && i < BULK_INPUTS && search.spent < end_of_bulk; i++)
    consider(&search, CALL_BULK_INPUTS + i);
  consider_long_inputs(&search);
  /* The commonest failure, or the one that is not the function's own. */
  CallEnd worst = END_FAULT;
  for (CallEnd end = END_FAULT; end < END_KINDS; end++)
    if (search.failures[end] > search.failures[worst] ||
        (end == END_PROCESSOR && search.failures[end]))
      worst = end;
  if (search.failures[worst])
    outcome_print(&search.failed[worst]);
}

typedef struct {
  const Order *order;
  uint32_t number;
  Parity parity;
} Repetition;

static void add_to_parity(unsigned region, int64_t offset, uint64_t bits, void *data) {
  Repetition *repetition = data;
  parity_add(&repetition->parity, repetition->number, (Value){region, offset, bits});
}

void task_repeat(const Order *order) {
  enum { MOST_RUNAWAYS = 2 };
  unsigned runaways = 0;
  Repetition repetition = {.order = order};
  forget_hits(order);
  for (uint32_t i = 0; i < order->head->inputs && runaways < MOST_RUNAWAYS; i++) {
    repetition.number = order->inputs[i];
    Outcome outcome = outcome_of_run(input_of(order, repetition.number), LIMITS_WIDE);
    if (!outcome.end)
      memory_visit_changes(add_to_parity, &repetition);
    outcome = outcome_in_place(outcome, LIMITS_WIDE);
    if (!outcome.end || outcome.end == END_NOT_IN_PLACE)
      flags_visit(order, count_hit, NULL);
    outcome_print(&outcome);
    runaways += outcome.end == END_STEPS || outcome.end == END_MEMORY;
  }
  parity_print(&repetition.parity);
}

static void print_former(unsigned region, int64_t offset, uint64_t bits, void *data) {
  const Repetition *repetition = data;
  parity_print_former(repetition->order->cells, repetition->number, (Value){region, offset, bits});
}

void task_recover(const Order *order) {
  Repetition repetition = {.order = order};
  for (uint32_t i = 0; i < order->head->inputs; i++) {
    repetition.number = order->inputs[i];
    if (!outcome_of_run(input_of(order, repetition.number), LIMITS_WIDE).end)
      memory_visit_changes(print_former, &repetition);
  }
  parity_print_unmatched(order->cells, order->head->regions);
}
