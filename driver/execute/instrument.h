/* Turns a file's assembly into that of an image: the compiler's own instructions in their order,
 * with counters between them, and with nothing that leads out but through bmoa-call. */
#pragma once

#include "execute/assembly.h"

#define TABLES_SYMBOL "bmoa.tables"
#define CONTENTS_SYMBOL "bmoa.contents.%u"

/* What sets a flag. */
typedef enum {
  GOAL_OPERATION, /* floating-point code runs */
  GOAL_OUTCOME,   /* a comparison of reals goes one way */
  GOAL_TIE,
  GOAL_INTEGER_OUTCOME, /* or a case of a switch runs */
  GOAL_INTEGER_TIE,
  GOAL_NONE /* it only numbers a traced operation */
} FlagGoal;

typedef struct {
  FlagGoal goal;
  Place place;
} Flag;

typedef struct {
  GString *text;
  GArray *flags;        /* of Flag */
  GHashTable *ranges;   /* a function's Block -> its CallFlags */
  GArray *tables;       /* of CallTable, with addresses counted from TABLES_SYMBOL */
  GHashTable *table_of; /* a Block -> 1 + its index among those */
  GArray *imports;      /* of CallImport */
} Instrumented;

/* With `traces`, it also logs the result of each operation that rounds. */
Instrumented *instrument(const Assembly *assembly, bool traces);
void instrumented_free(Instrumented *instrumented);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Instrumented, instrumented_free)
