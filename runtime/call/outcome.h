/* What a function did on one input. */
#pragma once

#include "call/order.h"

typedef struct {
  unsigned region;
  int64_t offset;
  uint64_t bits;
} Value;

typedef struct {
  Input input;
  CallEnd end;
  uint32_t import; /* with END_IMPORT */
  int64_t steps;
  int64_t cost; /* in steps, with the work on memory */
  uint64_t digest, values;
  /* A snapshot has room for two values: the last one, and one that changes with the input. */
  Value last, sample;
} Outcome;

/* Inputs are chosen under narrow limits and repeated under wide ones, so that a compiler that
 * unrolls less does not run into them. */
typedef enum { LIMITS_NARROW, LIMITS_WIDE } Limits;

/* Afterwards, memory holds what the function left. */
Outcome outcome_of_run(Input input, Limits limits);
/* An input with overlapping arrays must give what it gave on copies, or it is END_NOT_IN_PLACE. */
Outcome outcome_in_place(Outcome apart, Limits limits);
void outcome_print(const Outcome *outcome);
void value_print(const char *prefix, Value value);

/* Visits the flags that the last call set. */
void flags_visit(const Order *order, void (*visit)(uint32_t flag, void *data), void *data);
