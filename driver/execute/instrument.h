/* Turns a file's assembly into that of a piece of an image: the compiler's own instructions in
 * their order, with counters between them, and with nothing that leads out but through bmoa-call.
 */
#pragma once

#include "execute/assembly.h"

/* Each starts with the prefix of its piece. */
#define TABLES_SYMBOL "%s.tables"
#define CONTENTS_SYMBOL "%s.contents.%u"
#define BLOCK_SYMBOL "%s.block.%u"
#define IMPORT_SYMBOL "%s.import.%u" /* which the linker must set */
#define STUB_SYMBOL "%s.stub.%u"     /* leads to bmoa-call */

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
  char *prefix;
  GString *text;
  GArray *flags;             /* of Flag */
  GHashTable *ranges;        /* a function's Block -> its CallFlags */
  GArray *tables;            /* of CallTable, with addresses counted from TABLES_SYMBOL */
  GHashTable *table_of;      /* a Block -> 1 + its index among those */
  GArray *imports;           /* of CallImport */
  GPtrArray *import_symbols; /* for each, its whole name, interned */
  GHashTable *exports;       /* a global symbol, interned -> 1 + the index of its Block */
  char *object;              /* its path, once the text is assembled */
} Instrumented;

/* With `traces`, it also logs the result of each operation that rounds. `prefix` must differ
 * between the pieces of an image. */
Instrumented *instrument(const Assembly *assembly, const char *prefix, bool traces);
void instrumented_free(Instrumented *instrumented);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Instrumented, instrumented_free)
