/* The functions of one compiled file, ready to be called. */
#pragma once

#include "execute/code.h"
#include "execute/image.h"
#include "execute/signature.h"
#include "variants/compile.h"
#include "variants/machine.h"

typedef struct Program Program;

/* What is "reached" belongs to the function, or to one that it calls in its file. */
typedef struct {
  const Program *program;
  const char *symbol, *name; /* interned */
  Place place;
  bool is_exposed;  /* it may be called from elsewhere than its file's direct calls */
  bool is_floating; /* it has floating-point instructions of its own */
  bool is_reshaped; /* the compiler changed its parameters, so only its callers can call it */
  MachineCounts counts;
  unsigned reached_fmas;
  unsigned precisions; /* the sizes that reached operations round to, as a set of bits */
  Code code;
  GPtrArray *callees; /* the symbols that it reaches */
  GArray *places;     /* of Place: the lines of all reached instructions */
  GArray *fused;      /* of Place: those of its own FMAs */
  GArray *flags;      /* of CallFlags: reached, its own first */
  GArray *variables;  /* of Variable: reached */
  guint64 entry;
} Routine;

struct Program {
  Store *store;
  const char *processor;
  GArray *routines;                 /* of Routine */
  GArray *flags, *tables, *imports; /* as in Instrumented */
  Image *image;                     /* NULL if nothing can be run */
  char *refusal;                    /* then the reason */
  GMutex mutex;
};

/* Compiles the unit to assembly that a Program can be made of, with `flags` after its own. */
const Object *program_compile(Store *store, const Unit *unit, char *const *flags, GError **error);

/* With `traces`, a described call lists its intermediate results. The store owns the program. */
const Program *program_of(Store *store, const Unit *unit, const Object *assembly, bool traces,
                          GError **error);
/* NULL if there is none. */
const Routine *program_find(const Program *program, const char *symbol);

/* Fails with the reason why the function cannot be called. Without `with_variables`, the file's
 * variables are neither inputs nor results. */
Signature *routine_signature(const Routine *routine, bool with_variables, GError **error);
