/* From the readings of several references to one verdict. Pure functions. */
#pragma once

#include "compare/comparison.h"

enum { MAX_REFERENCES = 8 };

/* Why an outcome is unknown. */
typedef enum {
  REASON_NONE,
  REASON_NO_REFERENCE,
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
  REASON_DISAGREEMENT
} Reason;

const char *reason_text(Reason reason);

/* What one reference says that a value should be. */
typedef struct {
  Reason problem; /* if there is one, `value` means nothing */
  BmoaReference value;
} Reading;

/* Checks a stored shadow, which may hold any bits. */
Reading reading_of(const BmoaReference *shadow);

typedef struct {
  Outcome outcome;
  Reason reason;
  bool settled;                    /* a higher precision would not change it */
  Reading reading;                 /* of the last reference */
  bool sensitive;                  /* the references disagree */
  Outcome by_each[MAX_REFERENCES]; /* set if they do */
} Verdict;

Verdict verdict_unknown(Reason reason);
/* `readings` are those of `references`, which are as for comparator_describe. */
Verdict verdict_of(Value base, Value changed, const Reference *references, const Reading *readings,
                   size_t count);
