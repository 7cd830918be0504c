/* One function to call, and one of its inputs. */
#pragma once

#include "abi/call.h"

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct {
  const CallOrder *head;
  const double *reals;
  const int64_t *integers;
  const CallRegion *regions;
  const CallField *fields;
  const CallMove *moves;
  const CallFlags *flag_ranges;
  const uint32_t *inputs;
  const CallCell *cells;
} Order;

typedef struct {
  const Order *order;
  uint32_t number;
  CallOddity oddity;
  /* With ODD_OVERLAP, region `copy` holds what `original` does, or is the same memory. */
  unsigned copy, original;
  bool shares_memory;
  uint8_t poison; /* fills what the function must not read */
} Input;

/* SplitMix64's finalizer, on two numbers. */
static inline uint64_t mix(uint64_t first, uint64_t second) {
  uint64_t bits = (first + 1) * 0x9e3779b97f4a7c15 + second;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

static inline void *at_address(uint64_t address) {
  return (void *)address;
}

static inline CallState *call_state(void) {
  return at_address(CALL_STATE);
}
