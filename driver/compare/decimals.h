/* Recovers a value from the digits that some library has printed of it. Pure functions. */
#pragma once

#include "compare/span.h"
#include "compare/value.h"

/* Whether `number` is only digits, or is written as only a floating-point value is. */
bool decimal_is_integer(Span number);
bool decimal_is_real(Span number);

/* What is known of whatever printed a number. */
typedef struct {
  bool shows_last_places; /* a run that moved the value by many of them has changed its digits */
  bool is_exact;          /* it prints as many digits as each double needs */
} Printer;

/* `numbers` are what several runs printed in one place; those without data are left without a type.
 * Fills `values`, and returns how far each may be from what was printed: 0 if the digits suffice
 * to tell the value. Sets `is_exact` if these numbers show that. */
long double decimals_read(const Span *numbers, size_t count, Printer *printer, Value *values);
