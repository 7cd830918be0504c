/* The reference of a value that reaches its output without a shadow: through a library, a file
 * format or an interpreter. Pure functions.
 *
 * Nothing follows the value on its way. Instead, further runs send the shadow in its place: one as
 * the nearest value, and one with the rest magnified. What comes out at the same place of the
 * output then gives the shadow, to twelve bits more than its type has. That is done with rounding
 * up and with rounding down, which agree only if the way has not rounded the value.
 *
 * The arguments are those of verdict_of, but a reading needs only its `native`. */
#pragma once

#include "compare/verdict.h"

/* `blur` is how far each value may be from what was printed of it. */
Verdict passed_on_verdict(Value base, Value changed, long double blur, const Reference *references,
                          const Reading *readings, size_t count);
/* For the error of a value on which the sides agree. */
Reading passed_on_reading(const Reference *references, const Reading *readings, size_t count);
