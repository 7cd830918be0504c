/* A parity stands for all values that a function returns and stores on all inputs, in about 3 KB.
 * From an old parity and today's values, some of the old values that differ can be worked out. */
#pragma once

#include "call/outcome.h"

typedef struct {
  CallCell cells[CALL_PARITY_CELLS];
} Parity;

/* Adding a value twice takes it out. */
void parity_add(Parity *parity, uint32_t number, Value value);
void parity_print(const Parity *parity);

/* `difference` is the exclusive or of two parities, of which one has this value. Prints the value
 * that the other has in its place, if a cell tells. */
void parity_print_former(const CallCell *difference, uint32_t number, Value value);
/* Prints what cells tell of values for whose place only one of the two parities has any. */
void parity_print_unmatched(const CallCell *difference, unsigned regions);
