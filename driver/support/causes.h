/* Why two strict builds can differ. No switch removes these, so they are no mechanisms. */
#pragma once

#include "support/base.h"

typedef enum {
  CAUSE_UNKNOWN,
  CAUSE_CONSTANT_FOLDING, /* where the mechanism's switch did not reach it */
  CAUSE_LIBRARY_CALL,
  CAUSE_WORK_SPLIT,
  CAUSE_DIFFERENT_CODE,
  CAUSE_INVALID_CONVERSION,
  CAUSE_UNINITIALIZED_VALUE,
  CAUSE_COUNT
} Cause;

typedef struct {
  const char *name, *meaning, *advice;
  const char *sanitizer; /* for undefined behaviour, the flag that shows it; otherwise NULL */
} CauseInfo;

extern const CauseInfo cause_table[CAUSE_COUNT];

/* CAUSE_UNKNOWN for any other name, and for NULL. */
Cause cause_named(const char *name);

/* Bit N stands for the Cause N. */
typedef unsigned Causes;

/* The names of the known ones. */
json_t *causes_to_json(Causes causes);
/* The label of a program that has `causes`, and whose mechanisms alone would give it `label`. */
const char *causes_label(Causes causes, const char *label);

/* What an experiment has shown of a site. Each sign stands for one cause. */
typedef enum {
  SIGN_NONE,
  SIGN_OTHER_INPUT,      /* a library made the value, perhaps of other input */
  SIGN_PROCESSOR,        /* an instruction gives other bits for the same operands */
  SIGN_FOLDED,           /* the compiler has evaluated a call on one side */
  SIGN_REPLACED,         /* or put other code in its place, for the sake of a constant argument */
  SIGN_RETURNED,         /* a library returns other bits for the same arguments */
  SIGN_WRITTEN,          /* or it writes them to memory */
  SIGN_SAME_TERMS,       /* threads or ranks reach other partial results with the same terms */
  SIGN_OTHER_OPERATIONS, /* what one side runs more often than the other flows into the value */
  SIGN_OTHER_CONSTANT,
  SIGN_OTHER_INTEGER, /* other programs have made another integer of the same input */
  SIGN_OUT_OF_RANGE,
  SIGN_FOLLOWS_FILL, /* the value depends on the byte that new memory is filled with */
  SIGN_COUNT
} Sign;

typedef struct {
  const char *name;
  Cause cause;
  bool has_same_operands; /* on both sides, at the site that is blamed */
} SignInfo;

extern const SignInfo sign_table[SIGN_COUNT];
Sign sign_named(const char *name);
