/* Holds a verdict to the runs that check its reference. Pure functions. */
#pragma once

#include "compare/verdict.h"

/* The names in records. From CHECK_LOST_DOWN on, they are the values of BMOA_ENV_CHECK. */
extern const char *const check_names[CHECK_COUNT];

/* How many of the references, at their start, are checks. */
size_t checks_among(const Reference *references, size_t count);

/* The index of that check, or `count`. */
size_t checks_find(const Reference *references, size_t count, Check check);

/* Why shadows from another compiler than the build's own say nothing of a value; or REASON_NONE. */
Reason checks_objection_to_stand_in(const Reference *references, const Reading *readings,
                                    size_t count);

/* Leaves a known `verdict` as it is only if every check bears it out, and notes the checks that
 * it still needs. The other arguments are those of verdict_of. */
void checks_apply(Verdict *verdict, Value base, Value changed, const Reference *references,
                  const Reading *readings, size_t count);
