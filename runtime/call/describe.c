#include "call/inputs.h"
#include "call/memory.h"
#include "call/outcome.h"
#include "call/probe.h"
#include "call/tasks.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* How much of an array is shown: what the input's sizes suggest, within these bounds. */
enum { FEWEST_SHOWN = 16, MOST_SHOWN = 64 };

typedef struct {
  unsigned region;
  int64_t end;
  uint8_t page[CALL_PAGE];
} Shown;

static void print_run(const CallField *field, int64_t at, uint32_t count, void *data) {
  const Shown *shown = data;
  for (uint32_t i = 0; i < count && i < MOST_SHOWN && at < shown->end; i++, at += field->stride) {
    Value value = {shown->region, at, 0};
    memcpy(&value.bits, shown->page + at, field->size);
    value_print("i ", value);
    putchar('\n');
  }
}

static void print_input(const Input *input) {
  static Shown shown;
  const Order *order = input->order;
  uint64_t size = input_size(input);
  for (unsigned region = 0; region < order->head->regions; region++) {
    const CallRegion *layout = &order->regions[region];
    if ((region >= REGION_RESULT && region < REGION_FIRST_FREE) || !memory_has_page(region, 0) ||
        (layout->table && !input_seeds_globals(input)))
      continue;
    bool is_array = layout->fields == 1 && region != REGION_ARGUMENTS;
    uint64_t values = !size ? FEWEST_SHOWN : size < MOST_SHOWN ? size : MOST_SHOWN;
    uint64_t bytes = is_array ? values * order->fields[layout->first_field].stride : 0;
    shown.region = region;
    shown.end = (int64_t)(bytes > layout->size ? bytes : layout->size);
    input_fill(input, region, 0, shown.page);
    region_visit_page(order, region, 0, print_run, &shown);
  }
}

static void print_change(unsigned region, int64_t offset, uint64_t bits, void *prefix) {
  value_print(prefix, (Value){region, offset, bits});
  putchar('\n');
}

static void print_flag(uint32_t flag, void *data) {
  (void)data;
  printf("f %u\n", flag);
}

void task_describe(const Order *order) {
  Input input = input_of(order, order->inputs[0]);
  input.shares_memory = order->head->task == TASK_DESCRIBE_IN_PLACE;
  Outcome outcome = outcome_of_run(input, LIMITS_WIDE);
  outcome_print(&outcome);
  if (input.shares_memory)
    printf("s %u %u\n", outcome.input.copy, outcome.input.original);
  print_input(&outcome.input);
  if (!outcome.end)
    memory_visit_changes(print_change, "v ");
  flags_visit(order, print_flag, NULL);
  for (const LoggedResult *result = logged_results; result < logged_results + logged_result_count;
       result++)
    printf("r %u %u %" PRIx64 "\n", result->flag, result->size, result->bits);
}

void task_peek(const Order *order) {
  Input input = input_of(order, order->inputs[0]);
  memory_start(&input, 1);
  memory_visit_original(order->head->peeked_region, order->head->peeked_offset, print_change, "i ");
}
