/* How blame is given and taken back: see abi/blame.h. */
#pragma once

#include "shadow/wide/places.h"

#include <string.h>

typedef struct {
  double value, error;
  BmoaBlame blame;
} Blamed;

static inline BmoaPair blame_pack(double error, BmoaBlame blame) {
  return (BmoaPair){error, blame.bits};
}

/* 2^-precision */
static inline double half_ulp_of_one(int precision) {
  uint64_t bits = (uint64_t)(1023 - precision) << 52;
  double power;
  memcpy(&power, &bits, sizeof power);
  return power;
}

/* What is left of a value's blame, given its error now. */
BmoaBlame blame_left(Blamed x, int precision);
/* The blame of a function's result, whose error comes mostly from the operand `x`. */
BmoaBlame blame_function(BmoaSite *site, int precision, Blamed x, double result, double error);
