/* Whether a deviation is larger than the program's own rounding errors. Pure functions. */
#pragma once

#include "compare/changes.h"
#include "compare/verdict.h"

/* In rising order. */
typedef enum { SEVERITY_NOISE, SEVERITY_UNKNOWN, SEVERITY_SIGNIFICANT } Severity;
extern const char *const severity_names[];

/* How far the program's own rounding takes a value from the last reference. The arguments are those
 * of verdict_of. */
long double own_rounding_error(Value base, const Reference *references, const Reading *readings,
                               size_t count);

/* The correct decimal digits of `value`, at most all that its type has; a NaN for an integer. */
long double correct_digits(Value value, const BmoaReference *reference);

/* A deviation as a multiple of the program's own rounding error; a NaN if that is not known. */
long double times_own_rounding(const Change *change, const Verdict *verdict);

typedef struct {
  long double absolute, relative;
} Sizes;

void sizes_widen(Sizes *sizes, Sizes other);

/* The changes of one output, which is judged as a whole. It starts zeroed. */
typedef struct {
  Severity plain; /* of those that need no other element to be judged */
  Sizes own;      /* the largest of the program's own errors */
  Sizes beyond;   /* the largest deviations that their element's own error does not explain */
  bool beyond_is_judged;
  long double lost_beyond, lost_plainly; /* digits */
  bool may_have_lost;                    /* by a change that has no verdict */
  Sizes tolerance;                       /* that accepts all changes of floating-point values */
} Gauge;

void gauge_add(Gauge *gauge, const Change *change, const Verdict *verdict);
/* Both runs' errors in any element, whether or not it deviates. */
void gauge_add_errors(Gauge *gauge, const long double errors[2], const BmoaReference *reference);
/* The run that could still show the changes to be noise, if any: see comparator_needs. */
unsigned gauge_needs(const Gauge *gauge, const Reference *references, size_t count);
Severity gauge_severity(const Gauge *gauge);
/* How many digits the changed run lost beyond its noise; 0 for none. */
long double gauge_digits_lost(const Gauge *gauge);
/* Whether it lost no digits as far as can be told, but something cannot be. */
bool gauge_is_in_doubt(const Gauge *gauge);

/* The higher, the sooner people should see this change of an output with that severity. */
long double prominence(const Change *change, const Verdict *verdict, Severity severity);
