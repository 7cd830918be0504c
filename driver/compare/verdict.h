/* From the readings of several references to one verdict. Pure functions. */
#pragma once

#include "compare/comparison.h"

enum { MAX_REFERENCES = 24 };

/* Why an outcome is unknown. */
typedef enum {
  REASON_NONE,
  REASON_NO_REFERENCE,
  REASON_UNDEFINED,
  REASON_NO_NUMBER,
  REASON_MISSING,
  REASON_NOT_FINITE,
  REASON_BIT_PATTERN,
  REASON_UNALIGNED,
  REASON_REFERENCE_STOPPED,
  REASON_REFERENCE_UNALIGNED,
  REASON_REFERENCE_NOT_FINITE,
  REASON_UNHANDLED,
  REASON_RANGE,
  REASON_DISAGREEMENT,
  REASON_UNCHECKED,
  REASON_LOST,
  REASON_ROUNDING,
  REASON_CASTS,
  REASON_SIDES,
  REASON_OTHER_RUN,
  REASON_FEW_DIGITS,
  REASON_STAND_IN
} Reason;

const char *reason_text(Reason reason);

/* What one reference says that a value should be. */
typedef struct {
  Reason problem; /* if there is one, `value` decides nothing */
  BmoaReference value;
  Value native;     /* what the run itself computed; it has no type if that is not known */
  long double blur; /* how far a value that is known only as printed may be from that */
  unsigned notes;   /* of the run: see observation_notes */
} Reading;

/* Checks a stored shadow, which may hold any bits. */
Reading reading_of(const BmoaReference *shadow);
/* Whether it has a finite value, be it in doubt. Such a value cannot decide, but it can agree. */
bool reading_has_number(const Reading *reading);

typedef struct {
  Outcome outcome;
  Reason reason;
  bool settled;                   /* a higher precision would not change it */
  unsigned needs;                 /* see comparator_needs */
  Reading reading;                /* of the last reference */
  long double own_error;          /* see own_rounding_error */
  bool sensitive;                 /* the references disagree */
  guint8 by_each[MAX_REFERENCES]; /* each one's Outcome, set if they do */
} Verdict;

Verdict verdict_unknown(Reason reason);
/* `readings` are those of `references`, which are as for comparator_describe. */
Verdict verdict_of(Value base, Value changed, const Reference *references, const Reading *readings,
                   size_t count);
