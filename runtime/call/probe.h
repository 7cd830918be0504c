/* What instrumented code calls at a vector comparison, or after an operation that is traced. */
#pragma once

#include "call/order.h"

/* Keeps every register and the flags. Its arguments are in the CallState. */
void probe_entry(void);

typedef struct {
  uint32_t flag, size;
  uint64_t bits;
} LoggedResult;

enum { MOST_LOGGED_RESULTS = 1 << 17 };
extern LoggedResult logged_results[MOST_LOGGED_RESULTS];
extern size_t logged_result_count;
